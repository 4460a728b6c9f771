"""One shopper's ties to others: follows, mutes, favourites and the rank among friends."""

from dataclasses import dataclass
from typing import NamedTuple

from redis import Redis

from . import keys
from .catalog import Entity, top
from .reco import as_map, call


class Relation(NamedTuple):
    followers: int
    is_followed: bool
    is_muted: bool


class Friends(NamedTuple):
    places: list[tuple[Entity, float]]
    rank: int | None
    total: int


@dataclass(frozen=True)
class Social:
    redis: Redis
    viewer: str

    def is_own(self, entity: Entity) -> bool:
        return self.viewer in (entity["id"], entity.get("owner"))

    def is_favourite(self, item: str) -> bool:
        return bool(self.redis.sismember(keys.favourites(self.viewer), item))

    def relation(self, other: str) -> Relation:
        stats = as_map(call(self.redis, "FEED.STATS", keys.NETWORK, other, self.viewer))
        is_muted = bool(self.redis.sismember(keys.muted(self.viewer), other))
        return Relation(stats["followers"], stats["followed_by"] is not None, is_muted)

    def friends(self, count: int) -> Friends:
        """Ranks the viewer and those they follow. It counts favourites, as purchases are private."""
        circle = [self.viewer, *call(self.redis, "FEED.FOLLOWING", keys.NETWORK, self.viewer)]
        among = ("AMONG", len(circle), *circle, "IN", keys.CATALOG)
        standing = call(self.redis, "RANK", keys.COLLECTORS, self.viewer, "WITHTOTAL", *among)
        rank, total = standing or (None, 0)
        return Friends(top(self.redis, keys.COLLECTORS, count, *among), rank, total)

    def favourite(self, item: str) -> None:
        if not self.redis.sadd(keys.favourites(self.viewer), item):
            return
        pipe = self.redis.pipeline()
        call(pipe, "BOARD.ADD", keys.COLLECTORS, "INCR", 1, self.viewer)
        call(pipe, "FEED.POST", keys.NETWORK, self.viewer, "favourited", item)
        pipe.execute()

    def unfavourite(self, item: str) -> None:
        if not self.redis.srem(keys.favourites(self.viewer), item):
            return
        pipe = self.redis.pipeline()
        call(pipe, "BOARD.ADD", keys.COLLECTORS, "INCR", -1, self.viewer)
        call(pipe, "FEED.RETRACT", keys.NETWORK, self.viewer, "favourited", item)
        pipe.execute()

    def follow(self, other: Entity) -> None:
        is_new = call(self.redis, "FEED.FOLLOW", keys.NETWORK, self.viewer, other["id"])
        if is_new and other["kind"] == "shop":
            call(self.redis, "FEED.POST", keys.NETWORK, self.viewer, "followed", other["id"])

    def unfollow(self, other: Entity) -> None:
        pipe = self.redis.pipeline()
        call(pipe, "FEED.UNFOLLOW", keys.NETWORK, self.viewer, other["id"])
        call(pipe, "FEED.RETRACT", keys.NETWORK, self.viewer, "followed", other["id"])
        pipe.execute()

    def mute(self, other: Entity) -> None:
        self.redis.sadd(keys.muted(self.viewer), other["id"])

    def unmute(self, other: Entity) -> None:
        self.redis.srem(keys.muted(self.viewer), other["id"])
