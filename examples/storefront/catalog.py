"""Shoppers, shops and items by id. Three Redis keys stand in for the site's database."""

import json
from collections.abc import Iterable
from typing import NotRequired, TypedDict

from redis import Redis

from .keys import CATALOG


class Entity(TypedDict):
    id: str
    kind: str
    name: str
    tone: str
    art: NotRequired[str]
    price: NotRequired[int]
    stock: NotRequired[int]
    about: NotRequired[str]
    shop: NotRequired[str]
    shop_name: NotRequired[str]
    owner: NotRequired[str]


def look_up(redis: Redis, ids: Iterable[str]) -> dict[str, Entity]:
    """One round trip. Feeds and histories outlive things, so an unknown id gets a stand-in."""
    wanted = list(dict.fromkeys(ids))
    records = redis.hmget(CATALOG, wanted) if wanted else []
    return {
        id: json.loads(record)
        if record
        else Entity(id=id, kind="gone", name="something no longer here", tone="slate")
        for id, record in zip(wanted, records, strict=True)
    }


def listed(redis: Redis, key: str) -> dict[str, Entity]:
    return look_up(redis, map(str, redis.lrange(key, 0, -1)))
