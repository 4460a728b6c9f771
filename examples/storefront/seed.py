"""Loads the fictional shops, shoppers and history in sample/."""

import json
import time
import tomllib
from pathlib import Path
from typing import Any

from redis import Redis

from . import keys
from .newsfeed import HOUR_MS
from .reco import call

SAMPLE = Path(__file__).with_name("sample")
INDEXES = {keys.BOUGHT_TOGETHER: "i2i_swing.txt", keys.LOOK_ALIKE: "i2i_content_pic.txt"}


def seed(redis: Redis) -> None:
    """Writes under "store:", once: a store that exists is left as it is."""
    if redis.exists(keys.CATALOG):
        return
    # A load is a background job, which cannot be part of the transaction below.
    for index, name in INDEXES.items():
        call(redis, "LOAD", index, name, "DATA", (SAMPLE / name).read_bytes())

    sample = tomllib.loads((SAMPLE / "market.toml").read_text(encoding="utf-8"))
    pipe = redis.pipeline()
    call(pipe, "BOARD.CREATE", keys.SALES, "INT", "TIES", "FIRST")
    call(pipe, "BOARD.CREATE", keys.COLLECTORS, "INT", "TIES", "FIRST")
    call(pipe, "BOARD.CREATE", keys.TRENDING, "HALFLIFE", 3600)
    # Buying an item again is news, which favouriting it again is not.
    call(pipe, "FEED.VERB", keys.NETWORK, "bought", "REPEAT")
    for id, shopper in sample["shoppers"].items():
        add_shopper(pipe, id, shopper)
    for id, shop in sample["shops"].items():
        add_shop(pipe, id, shop)
    for visit in sample["visits"]:
        add_visit(pipe, visit)
    add_history(pipe, sample["history"])
    pipe.execute()


def describe(pipe: Redis, id: str, kind: str, **fields: object) -> None:
    pipe.hset(keys.CATALOG, id, json.dumps({"id": id, "kind": kind, **fields}))


def add_shopper(pipe: Redis, id: str, shopper: dict[str, Any]) -> None:
    describe(pipe, id, "shopper", name=shopper["name"], tone=shopper["tone"])
    pipe.rpush(keys.SHOPPERS, id)
    call(pipe, "BOARD.ADD", keys.COLLECTORS, 0, id)
    for followed in shopper["follows"]:
        call(pipe, "FEED.FOLLOW", keys.NETWORK, id, followed)
    for item in shopper["viewed"]:
        pipe.lpush(keys.viewed(id), item)


def add_shop(pipe: Redis, shop_id: str, shop: dict[str, Any]) -> None:
    name, owner = shop["name"], shop["owner"]
    describe(pipe, shop_id, "shop", name=name, tone=shop["tone"], owner=owner)
    pipe.rpush(keys.SHOPS, shop_id)
    # Not OWNER, which would show the shop's stories to all who follow its keeper.
    call(pipe, "FEED.FOLLOW", keys.NETWORK, owner, shop_id)
    for item in shop["items"]:
        id, sold, views = item.pop("id"), item.pop("sold"), item.pop("views")
        describe(pipe, id, "item", shop=shop_id, shop_name=name, owner=owner, **item)
        call(pipe, "FEED.ENTITY", keys.NETWORK, id, "OWNER", shop_id)
        call(pipe, "BOARD.ADD", keys.SALES, sold, id)
        call(pipe, "BOARD.ADD", keys.TRENDING, "INCR", views, id)


def add_visit(pipe: Redis, items: list[str]) -> None:
    earlier: list[str] = []
    for item in items:
        call(pipe, "LIVE.ADD", keys.VIEWED_TOGETHER, item, "SEEDS", len(earlier), *earlier)
        earlier.insert(0, item)


def add_history(pipe: Redis, history: list[tuple[int, str, str, list[str]]]) -> None:
    # Stories roll up by the clock's hour, so each burst is kept inside one.
    this_hour = int(time.time() * 1000) // HOUR_MS * HOUR_MS
    for hours_ago, subject, verb, objects in history:
        for second, id in enumerate(objects):
            at = this_hour - hours_ago * HOUR_MS + second * 1000
            call(pipe, "FEED.POST", keys.NETWORK, subject, verb, id, "AT", at)
            if verb == "favourited":
                pipe.sadd(keys.favourites(subject), id)
                call(pipe, "BOARD.ADD", keys.COLLECTORS, "INCR", 1, subject)
