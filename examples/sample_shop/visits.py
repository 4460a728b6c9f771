"""Plays three weeks of visits through the shop's own pages."""

import random
import time
from typing import Any

from redis import Redis

from .products import Product, affinity

SHOPPERS = 1500
DAY_MS = 86_400_000
# Shoppers come back to the home page this often, unless nothing on it draws them.
ROUNDS = 3


def call(redis: Redis, *words: str | int) -> Any:
    return redis.execute_command(*words)  # type: ignore[no-untyped-call]


def visit(redis: Redis, products: list[Product], shopper: str, at: int, rng: random.Random) -> None:
    """A shopper arrives at one product, and is drawn to whatever suits that one."""
    by_id = {str(product.id): product for product in products}
    first = rng.choices(products, weights=[1 + product.id * 37 % 9 for product in products])[0]
    call(redis, "RECO.TRACK", "shop", shopper, "view", 1, first.id, "AT", at)
    for page in ["product"] + ROUNDS * ["home"]:
        at += rng.randrange(10_000, 200_000)
        ids = call(redis, "RECO.PAGE", "shop", page, shopper, "ITEMS", 1, first.id)
        on_page = ["PAGE", page, "AT", str(at)]
        call(redis, "RECO.TRACK", "shop", shopper, "shown", len(ids), *ids, *on_page)
        clicked = [id for id in ids if rng.random() < 0.2 * affinity(first, by_id[id])]
        for id in clicked:
            call(redis, "RECO.TRACK", "shop", shopper, "view", 1, id, *on_page)
            for event in rng.choices([[], ["basket"], ["basket", "purchase"]], [5, 2, 3])[0]:
                call(redis, "RECO.TRACK", "shop", shopper, event, 1, id, "AT", at + 5000)
        if page == "home" and not clicked:
            break


def play_visits(redis: Redis, products: list[Product], rng: random.Random) -> None:
    # The last visit ends before now, since no event may be dated ahead.
    start = int(time.time() * 1000) - 21 * DAY_MS - 900_000
    for number in range(1, SHOPPERS + 1):
        visit(redis, products, f"shopper:{number}", start + number * 21 * DAY_MS // SHOPPERS, rng)


def play_feed(redis: Redis, products: list[Product], rng: random.Random) -> None:
    """Fifty users follow each other, and favourite some products."""
    members = [f"user:{number}" for number in range(1, 51)]
    for product in products:
        call(redis, "RECO.FEED.ENTITY", "feed", f"item:{product.id}", "DATA", product.name)
    for member in members:
        for other in rng.sample([other for other in members if other != member], 6):
            call(redis, "RECO.FEED.FOLLOW", "feed", member, other)
        for verb in ["favourited", "favourited", "reviewed"]:
            at = int(time.time() * 1000) - rng.randrange(3 * DAY_MS)
            for product in rng.sample(products, rng.randint(1, 3)):
                call(redis, "RECO.FEED.POST", "feed", member, verb, f"item:{product.id}", "AT", at)
