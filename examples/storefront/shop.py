"""What one shopper does and is shown. The recipes and their rules are in shop.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from redis import Redis
from redis.client import Pipeline

from . import keys
from .budget import price_limit
from .catalog import Entity, look_up
from .reco import call, read

DEFINITION = tomllib.loads(Path(__file__).with_name("shop.toml").read_text(encoding="utf-8"))
ORDER_SECONDS = 24 * 3600


def track(redis: Redis, shopper: str, event: str, ids: list[str], *options: str | int) -> None:
    call(redis, "TRACK", keys.SHOP, keys.history(shopper), event, len(ids), *ids, *options)


@dataclass(frozen=True)
class Shop:
    redis: Redis
    viewer: str

    def page(
        self, name: str, budget: float | None, *items: str
    ) -> list[tuple[Entity, Entity | None]]:
        """Gives each item with the one that led to it. A best seller has none."""
        page = (keys.SHOP, name, keys.history(self.viewer))
        params = ("PARAM", "budget", price_limit(budget), "PARAM", "shopper", self.viewer)
        picks = read(self.redis, "PAGE", *page, "ITEMS", len(items), *items, *params, "EXPLAIN")
        # Each entry of "from" is [source, seed, score].
        seeds = {pick["id"]: max(pick["from"], key=lambda entry: entry[2])[1] for pick in picks}
        entities = look_up(self.redis, [*seeds, *filter(None, seeds.values())])
        return [(entities[id], entities.get(seed)) for id, seed in seeds.items()]

    def buy(self, id: str, token: str) -> bool:
        """False if the item is sold out. A token buys once, however often its form is sent."""
        order = keys.order(self.viewer, token)

        def attempt(pipe: Pipeline) -> None:
            item = look_up(pipe, [id])[id]
            if pipe.exists(order) or not item.get("stock"):
                return
            pipe.multi()
            pipe.set(order, id, ex=ORDER_SECONDS)
            call(pipe, "CATALOG.INCR", keys.CATALOG, id, "stock", -1)
            track(pipe, self.viewer, "purchase", [id])
            # The buyer and the shopkeeper see a purchase; their followers do not.
            audience = ("TO", 1, item["owner"], "PRIVATE")
            call(pipe, "FEED.POST", keys.NETWORK, self.viewer, "bought", id, *audience)

        # Every purchase writes the catalog, so the loser of a race starts again.
        self.redis.transaction(attempt, keys.CATALOG)
        return bool(self.redis.exists(order))
