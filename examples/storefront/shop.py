"""What one shopper is shown and can do."""

from dataclasses import dataclass
from typing import NamedTuple

from redis import Redis

from .catalog import CATALOG, Entity, look_up
from .reco import call, read

PREFIX = "store:"
BOUGHT_TOGETHER = f"{PREFIX}reco:i2i:swing"
LOOK_ALIKE = f"{PREFIX}reco:i2i:content_pic"
SALES = f"{PREFIX}sales"
TRENDING = f"{PREFIX}trending"
NETWORK = f"{PREFIX}network"
HISTORY = 20


class Pick(NamedTuple):
    item: Entity
    because_of: Entity | None


class Place(NamedTuple):
    item: Entity
    score: float


class Standing(NamedTuple):
    sales_rank: int | None
    is_favourite: bool
    follows_shop: bool


@dataclass(frozen=True)
class Shop:
    redis: Redis
    viewer: str

    def key(self, name: str) -> str:
        return f"{PREFIX}{name}:{self.viewer}"

    def picks(self, count: int) -> list[Pick]:
        """Blends two indexes over the viewing history, and pads with best sellers."""
        recent = ("RECENT", self.key("viewed"), HISTORY)
        found = read(
            self.redis,
            "RECOMMEND",
            *(BOUGHT_TOGETHER, *recent, "WEIGHT", 2),
            *("AND", LOOK_ALIKE, *recent),
            *("ELSE", SALES),
            *("IN", CATALOG, "NOTIN", self.key("bought")),
            *("COUNT", count, "EXPLAIN"),
        )
        # Each entry of "from" is [source, seed, score]. A best seller has no seed.
        seeds = {pick["id"]: max(pick["from"], key=lambda entry: entry[2])[1] for pick in found}
        entities = look_up(self.redis, [*seeds, *filter(None, seeds.values())])
        return [Pick(entities[id], entities.get(seed)) for id, seed in seeds.items()]

    def similar(self, item: str, count: int) -> list[Entity]:
        ids = read(
            self.redis,
            "RECOMMEND",
            *(BOUGHT_TOGETHER, "OF", item),
            *("AND", LOOK_ALIKE, "OF", item),
            *("ELSE", SALES),
            *("IN", CATALOG, "COUNT", count),
        )
        return list(look_up(self.redis, ids).values())

    def board(self, key: str, count: int) -> list[Place]:
        top = read(self.redis, "TOPN", key, count, "IN", CATALOG)
        # As in row keys, an id that is a plain integer is a JSON number here.
        scores = {str(id): score for id, score in top}
        entities = look_up(self.redis, scores)
        return [Place(entities[id], score) for id, score in scores.items()]

    def standing(self, item: Entity) -> Standing:
        pipe = self.redis.pipeline(transaction=False)
        call(pipe, "RANK", SALES, item["id"])
        pipe.sismember(self.key("favourites"), item["id"])
        call(pipe, "FEED.FOLLOWING", NETWORK, self.viewer)
        rank, is_favourite, following = pipe.execute()
        return Standing(rank, bool(is_favourite), item["shop"] in following)

    def view(self, item: str) -> None:
        pipe = self.redis.pipeline()
        pipe.lrem(self.key("viewed"), 0, item)
        pipe.lpush(self.key("viewed"), item)
        pipe.ltrim(self.key("viewed"), 0, HISTORY - 1)
        call(pipe, "BOARD.ADD", TRENDING, "INCR", 1, item)
        pipe.execute()

    def buy(self, item: str) -> None:
        pipe = self.redis.pipeline()
        pipe.sadd(self.key("bought"), item)
        call(pipe, "BOARD.ADD", SALES, "INCR", 1, item)
        # The buyer and the shopkeeper see a purchase; their followers do not.
        call(pipe, "FEED.POST", NETWORK, self.viewer, "bought", item, "PRIVATE")
        pipe.execute()

    def favourite(self, item: str) -> None:
        pipe = self.redis.pipeline()
        pipe.sadd(self.key("favourites"), item)
        call(pipe, "FEED.POST", NETWORK, self.viewer, "favourited", item)
        pipe.execute()

    def unfavourite(self, item: str) -> None:
        pipe = self.redis.pipeline()
        pipe.srem(self.key("favourites"), item)
        call(pipe, "FEED.RETRACT", NETWORK, self.viewer, "favourited", item)
        pipe.execute()

    def follow(self, shop: str) -> None:
        pipe = self.redis.pipeline()
        call(pipe, "FEED.FOLLOW", NETWORK, self.viewer, shop)
        call(pipe, "FEED.POST", NETWORK, self.viewer, "followed", shop)
        pipe.execute()

    def unfollow(self, shop: str) -> None:
        pipe = self.redis.pipeline()
        call(pipe, "FEED.UNFOLLOW", NETWORK, self.viewer, shop)
        call(pipe, "FEED.RETRACT", NETWORK, self.viewer, "followed", shop)
        pipe.execute()
