"""The items that one shopper is shown, and what viewing and buying them changes."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from redis import Redis
from redis.client import Pipeline

from . import keys
from .catalog import Entity, look_up
from .reco import call, read

HISTORY = 20
ORDER_SECONDS = 24 * 3600
IN_STOCK = ".stock > 0"


class Pick(NamedTuple):
    item: Entity
    because_of: Entity | None


class Place(NamedTuple):
    entity: Entity
    score: float


def where(*rules: str, budget: float | None = None) -> list[str | int]:
    """Reco's options for catalog entries that pass the rules. A shopper's input goes in PARAM."""
    params: list[str | int] = []
    if budget is not None:
        rules = (*rules, ".price <= $budget")
        params = ["PARAM", "budget", str(budget)]
    if not rules:
        return ["IN", keys.CATALOG]
    return ["ATTRS", keys.CATALOG, "FILTER", " and ".join(rules), *params]


def top(redis: Redis, key: str, count: int, *options: str | int) -> list[Place]:
    # As in row keys, an id that is a plain integer is a JSON number here.
    scores = {str(id): score for id, score in read(redis, "TOPN", key, count, *options)}
    entities = look_up(redis, scores)
    return [Place(entities[id], score) for id, score in scores.items()]


@dataclass(frozen=True)
class Shop:
    redis: Redis
    viewer: str

    def picks(self, count: int, budget: float | None) -> list[Pick]:
        """Blends three indexes over the viewing history, and pads with best sellers."""
        recent = ("RECENT", keys.viewed(self.viewer), HISTORY)
        found = read(
            self.redis,
            "RECOMMEND",
            *(keys.BOUGHT_TOGETHER, *recent, "WEIGHT", 2),
            *("AND", keys.LOOK_ALIKE, *recent),
            *("AND", keys.VIEWED_TOGETHER, *recent),
            *("ELSE", keys.SALES),
            *self.on_offer(budget),
            *("COUNT", count, "EXPLAIN"),
        )
        # Each entry of "from" is [source, seed, score]. A best seller has no seed.
        seeds = {pick["id"]: max(pick["from"], key=lambda entry: entry[2])[1] for pick in found}
        entities = look_up(self.redis, [*seeds, *filter(None, seeds.values())])
        return [Pick(entities[id], entities.get(seed)) for id, seed in seeds.items()]

    def viewed_before(self, count: int, budget: float | None) -> list[Entity]:
        """Picks leave out the history, so this fills the page of one who has seen everything."""
        history = ("IN", keys.viewed(self.viewer))
        return self.items(keys.SALES, count, *history, *self.on_offer(budget))

    def on_offer(self, budget: float | None) -> list[str | int]:
        rules = where(IN_STOCK, ".owner != $shopper", budget=budget)
        return ["NOTIN", keys.bought(self.viewer), *rules, "PARAM", "shopper", self.viewer]

    def also_viewed(self, item: str, count: int, budget: float | None) -> list[Entity]:
        return self.items(keys.VIEWED_TOGETHER, count, "OF", item, *self.on_offer(budget))

    def similar(self, item: str, count: int, budget: float | None) -> list[Entity]:
        ids = read(
            self.redis,
            "RECOMMEND",
            *(keys.BOUGHT_TOGETHER, "OF", item),
            *("AND", keys.LOOK_ALIKE, "OF", item),
            *("ELSE", keys.SALES),
            *self.on_offer(budget),
            *("COUNT", count),
        )
        return list(look_up(self.redis, ids).values())

    def catalogue(self, budget: float | None) -> list[Entity]:
        return self.all_items(*where(budget=budget))

    def sold_by(self, shop: str) -> list[Entity]:
        return self.all_items(*where(".shop == $shop"), "PARAM", "shop", shop)

    def favourites_of(self, shopper: str) -> list[Entity]:
        return self.all_items("IN", keys.favourites(shopper), *where())

    def all_items(self, *filters: str | int) -> list[Entity]:
        """Best sellers first. Every item is on that board, even with no sales."""
        return self.items(keys.SALES, call(self.redis, "COUNT", keys.SALES), *filters)

    def items(self, key: str, count: int, *options: str | int) -> list[Entity]:
        return [place.entity for place in top(self.redis, key, count, *options)]

    def board(self, key: str, count: int) -> list[Place]:
        return top(self.redis, key, count, *where())

    def sales_rank(self, item: str) -> int | None:
        """Has the board's filter, so that a removed item counts in neither."""
        rank: int | None = call(self.redis, "RANK", keys.SALES, item, *where())
        return rank

    def view(self, item: str) -> None:
        history = keys.viewed(self.viewer)
        pipe = self.redis.pipeline()
        # This comes first, because an item that is in the history counts as viewed again.
        call(pipe, "LIVE.ADD", keys.VIEWED_TOGETHER, item, "RECENT", history, 3)
        pipe.lrem(history, 0, item)
        pipe.lpush(history, item)
        pipe.ltrim(history, 0, HISTORY - 1)
        call(pipe, "BOARD.ADD", keys.TRENDING, "INCR", 1, item)
        pipe.execute()

    def buy(self, id: str, token: str) -> bool:
        """False if the item is sold out. A token buys once, however often its form is sent."""
        order = keys.order(self.viewer, token)

        def attempt(pipe: Pipeline) -> None:
            item = look_up(pipe, [id])[id]
            if pipe.exists(order) or not item.get("stock"):
                return
            item["stock"] -= 1
            pipe.multi()
            pipe.set(order, id, ex=ORDER_SECONDS)
            pipe.hset(keys.CATALOG, id, json.dumps(item))
            pipe.sadd(keys.bought(self.viewer), id)
            call(pipe, "BOARD.ADD", keys.SALES, "INCR", 1, id)
            # The buyer and the shopkeeper see a purchase; their followers do not.
            audience = ("TO", 1, item["owner"], "PRIVATE")
            call(pipe, "FEED.POST", keys.NETWORK, self.viewer, "bought", id, *audience)

        # Every purchase writes the catalog, so the loser of a race starts again.
        self.redis.transaction(attempt, keys.CATALOG)
        return bool(self.redis.exists(order))
