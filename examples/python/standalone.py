"""redis-py on one server: python standalone.py 'redis://127.0.0.1:6379?protocol=2'

The output is the same with protocol=3.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

from redis import Redis


def as_map(reply: Any) -> dict[str, Any]:
    """RESP2 flattens a map to alternating fields and values."""
    return reply if isinstance(reply, dict) else dict(zip(reply[::2], reply[1::2], strict=True))


def main(url: str) -> None:
    # A load replies when it has finished, which can take longer than the default five seconds.
    with Redis.from_url(url, decode_responses=True, socket_timeout=None) as loader:
        send: Callable[..., Any] = loader.execute_command
        report = as_map(send("RECO.LOADI2I", "i2i_swing_20260101.txt", "swing"))
        print(f"{report['status']} {report['rows']} rows into {report['index']}")

    with Redis.from_url(url, decode_responses=True) as redis:
        send = redis.execute_command
        print("row:", redis.get("item:similar:swing:101"))
        print("top 2:", send("RECO.TOPN", "item:similar:swing:101", 2))
        print("rank of 999:", send("RECO.RANK", "item:similar:swing:101", 999))

        # Scores have another shape in each protocol, and JSON has one.
        blend = ("reco:i2i:swing", "SEEDS", 2, 101, 103, "COUNT", 2, "EXPLAIN", "JSON")
        for pick in json.loads(send("RECO.RECOMMEND", *blend)):
            seeds = " and ".join(seed for _key, seed, _score in pick["from"])
            print(f"{pick['id']} scores {pick['score']:.2f} because of {seeds}")


if __name__ == "__main__":
    main(sys.argv[1])
