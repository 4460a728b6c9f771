"""Loads the fictional shops, shoppers and history in sample/."""

import json
import time
import tomllib
from pathlib import Path

from redis import Redis

from .catalog import CATALOG, SHOPPERS
from .reco import call
from .shop import NETWORK, PREFIX, SALES, TRENDING, Shop

SAMPLE = Path(__file__).with_name("sample")
HOUR_MS = 3_600_000


def seed(redis: Redis) -> None:
    """Writes under "store:", once: a store that exists is left as it is."""
    if redis.exists(CATALOG):
        return
    # A load is a background job, which cannot be part of the transaction below.
    for algorithm in ("swing", "content_pic"):
        file = SAMPLE / f"i2i_{algorithm}.txt"
        options = ("PREFIX", PREFIX, "NOKEYS", "TTL", 0, "DATA", file.read_bytes())
        call(redis, "LOADI2I", file.name, algorithm, *options)

    sample = tomllib.loads((SAMPLE / "market.toml").read_text(encoding="utf-8"))
    pipe = redis.pipeline()
    call(pipe, "BOARD.CREATE", SALES, "INT", "TIES", "FIRST")
    call(pipe, "BOARD.CREATE", TRENDING, "HALFLIFE", 3600)

    def describe(id: str, kind: str, **fields: object) -> None:
        pipe.hset(CATALOG, id, json.dumps({"id": id, "kind": kind, **fields}))

    for id, shopper in sample["shoppers"].items():
        describe(id, "shopper", name=shopper["name"], tone=shopper["tone"])
        pipe.rpush(SHOPPERS, id)
        for followed in shopper["follows"]:
            call(pipe, "FEED.FOLLOW", NETWORK, id, followed)
        for item in shopper["viewed"]:
            pipe.lpush(Shop(redis, id).key("viewed"), item)

    for shop_id, shop in sample["shops"].items():
        describe(shop_id, "shop", name=shop["name"], tone=shop["tone"])
        call(pipe, "FEED.ENTITY", NETWORK, shop_id, "OWNER", shop["owner"])
        for item in shop["items"]:
            id, sold, views = item.pop("id"), item.pop("sold"), item.pop("views")
            describe(id, "item", shop=shop_id, shop_name=shop["name"], **item)
            call(pipe, "FEED.ENTITY", NETWORK, id, "OWNER", shop_id)
            call(pipe, "BOARD.ADD", SALES, sold, id)
            call(pipe, "BOARD.ADD", TRENDING, "INCR", views, id)

    # Stories roll up by the clock's hour, so each burst is kept inside one.
    this_hour = int(time.time() * 1000) // HOUR_MS * HOUR_MS
    for hours_ago, subject, verb, objects in sample["history"]:
        for second, id in enumerate(objects):
            at = this_hour - hours_ago * HOUR_MS + second * 1000
            call(pipe, "FEED.POST", NETWORK, subject, verb, id, "AT", at)
            if verb == "favourited":
                pipe.sadd(Shop(redis, subject).key("favourites"), id)
    pipe.execute()
