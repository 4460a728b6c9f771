"""redis-py on one server: python standalone.py 'redis://127.0.0.1:6379?protocol=2'

The output is the same with protocol=3.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

from redis import Redis

LOAD = ("RECO.LOAD", "similar", "i2i_swing_20260101.txt", "ROWPREFIX", "like:")
PRODUCTS = {
    "102": {"stock": 3, "price": 5},
    "201": {"stock": 9, "price": 24},
    "202": {"stock": 0, "price": 3},
    "302": {"stock": 4, "price": 2},
}


def as_map(reply: Any) -> dict[str, Any]:
    """RESP2 flattens a map to alternating fields and values."""
    return reply if isinstance(reply, dict) else dict(zip(reply[::2], reply[1::2], strict=True))


def main(url: str) -> None:
    # A load replies when it has finished, which can take longer than the default five seconds.
    with Redis.from_url(url, decode_responses=True, socket_timeout=None) as loader:
        send: Callable[..., Any] = loader.execute_command
        report = as_map(send(*LOAD))
        print(f"{report['status']} {report['rows']} rows into {report['index']}")

    with Redis.from_url(url, decode_responses=True) as redis:
        send = redis.execute_command
        print("row:", redis.get("like:101"))
        print("top 2:", send("RECO.TOPN", "like:101", 2))
        print("rank of 999:", send("RECO.RANK", "like:101", 999))

        # Scores have another shape in each protocol, and JSON has one.
        blend = ("similar", "SEEDS", 2, 101, 103, "DECAY", 0.75, "COUNT", 2, "EXPLAIN", "JSON")
        for pick in json.loads(send("RECO.RECOMMEND", *blend)):
            seeds = " and ".join(seed for _key, seed, _score in pick["from"])
            print(f"{pick['id']} scores {pick['score']:.2f} because of {seeds}")

        # Rules read JSON in a plain hash. A shopper's input goes in PARAM, never in the expression.
        for id, attributes in PRODUCTS.items():
            redis.hset("example:products", id, json.dumps(attributes))
        rules = ("ATTRS", "example:products", "FILTER", ".stock > 0 and .price < $most")
        affordable = send("RECO.TOPN", "like:101", 5, *rules, "PARAM", "most", 20)
        print("in stock and under 20:", affordable)

        # A live index needs no file. Tell it of each view before the item joins the history.
        for item in (101, 301):
            send("RECO.LIVE.ADD", "example:together", item, "RECENT", "example:viewed", 10)
            redis.lpush("example:viewed", item)
        print("viewed with 101:", send("RECO.TOPN", "example:together", 5, "OF", 101))
        redis.delete("example:viewed")


if __name__ == "__main__":
    main(sys.argv[1])
