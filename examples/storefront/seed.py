"""Loads the fictional shops, shoppers and history in sample/."""

import json
import time
import tomllib
from pathlib import Path
from typing import Any

from redis import Redis

from . import keys
from .catalog import Entity
from .newsfeed import HOUR_MS
from .reco import call
from .shop import DEFINITION, track

SAMPLE = Path(__file__).with_name("sample")


def seed(redis: Redis) -> None:
    """Writes under "store:", once: a store that exists is left as it is."""
    if redis.exists(keys.CATALOG):
        return
    # A load is a background job, which cannot be part of the transaction below.
    nightly_index = (SAMPLE / "i2i_swing.txt").read_bytes()
    call(redis, "LOAD", keys.BOUGHT_TOGETHER, "i2i_swing.txt", "DATA", nightly_index)

    sample = tomllib.loads((SAMPLE / "market.toml").read_text(encoding="utf-8"))
    pipe = redis.pipeline()
    call(pipe, "BOARD.CREATE", keys.COLLECTORS, "INT", "TIES", "FIRST")
    # Buying an item again is news, which favouriting it again is not.
    call(pipe, "FEED.VERB", keys.NETWORK, "bought", "REPEAT")
    for position, (id, shopper) in enumerate(sample["shoppers"].items()):
        add_shopper(pipe, id, shopper, position)
    for position, (id, shop) in enumerate(sample["shops"].items()):
        add_shop(pipe, id, shop, position)
    # This checks the filter against the catalogue, and creates the boards and the live index.
    call(pipe, "SHOP.SET", keys.SHOP, json.dumps(DEFINITION))
    for item in (item for shop in sample["shops"].values() for item in shop["items"]):
        call(pipe, "BOARD.ADD", keys.SALES, item["sold"], item["id"])
        call(pipe, "BOARD.ADD", keys.TRENDING, "INCR", item["views"], item["id"])
    two_days_ago = int(time.time() * 1000) - 48 * HOUR_MS
    for visitor, items in sample["visits"].items():
        track(pipe, visitor, "view", items, "AT", two_days_ago)
    add_history(pipe, sample["history"])
    pipe.execute()


def describe(pipe: Redis, id: str, kind: str, record: dict[str, Any], **more: object) -> None:
    fields = {name: record[name] for name in Entity.__annotations__ if name in record}
    call(pipe, "CATALOG.SET", keys.CATALOG, id, json.dumps(dict(fields, id=id, kind=kind, **more)))


def add_shopper(pipe: Redis, id: str, shopper: dict[str, Any], position: int) -> None:
    describe(pipe, id, "shopper", shopper, position=position)
    call(pipe, "BOARD.ADD", keys.COLLECTORS, 0, id)
    for followed in shopper["follows"]:
        call(pipe, "FEED.FOLLOW", keys.NETWORK, id, followed)


def add_shop(pipe: Redis, id: str, shop: dict[str, Any], position: int) -> None:
    describe(pipe, id, "shop", shop, position=position)
    # Not OWNER, which would show the shop's stories to all who follow its keeper.
    call(pipe, "FEED.FOLLOW", keys.NETWORK, shop["owner"], id)
    for item in shop["items"]:
        describe(
            pipe, item["id"], "item", item, shop=id, shop_name=shop["name"], owner=shop["owner"]
        )
        call(pipe, "FEED.ENTITY", keys.NETWORK, item["id"], "OWNER", id)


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
