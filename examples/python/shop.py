"""A shop's two calls, TRACK and PAGE: python shop.py redis://127.0.0.1:6379"""

import json
import sys
from collections.abc import Callable
from typing import Any

from redis import Redis

SHOP = "example:shop"
# A shopper is the name of a key, which holds their history.
OTTER, WREN = "example:shopper:otter", "example:shopper:wren"
RECIPE = "example:learned OF @item ELSE example:catalog OF @item ALIKE category COUNT 3"
DEFINITION = {
    "catalog": "example:catalog",
    "events": ["view", "purchase"],
    "learn": {"example:learned": {"weights": {"view": 1, "purchase": 5}}},
    "rules": {"filter": ".stock > 0", "never": ["@purchase"]},
    "pages": {"product": {"recipe": RECIPE}},
}


def main(redis: Redis) -> None:
    send: Callable[..., Any] = redis.execute_command

    def track(shopper: str, event: str, ids: list[str], *options: str) -> None:
        send("RECO.TRACK", SHOP, shopper, event, len(ids), *ids, *options)

    def product_page(shopper: str, item: str) -> list[str]:
        ids: list[str] = send("RECO.PAGE", SHOP, "product", shopper, "ITEMS", 1, item)
        return ids

    send("RECO.CATALOG.LOAD", "example:catalog", "products.csv")
    send("RECO.SHOP.SET", SHOP, json.dumps(DEFINITION))
    print("at first:", *product_page(WREN, "101"))

    track(OTTER, "view", ["101"])
    track(OTTER, "purchase", ["201"])
    suggestions = product_page(WREN, "101")
    print("after otter's visit:", *suggestions)

    # With PAGE, "shown" counts impressions, and any other event is a click from that page.
    track(WREN, "shown", suggestions, "PAGE", "product")
    track(WREN, "view", ["201"], "PAGE", "product")
    track(WREN, "purchase", ["201"])
    print("after wren buys 201:", *product_page(WREN, "101"))

    redis.delete(SHOP, OTTER, WREN, "example:catalog", "example:learned")


if __name__ == "__main__":
    with Redis.from_url(sys.argv[1], decode_responses=True) as connection:
        main(connection)
