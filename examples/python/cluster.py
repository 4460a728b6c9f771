"""redis-py on a cluster: python cluster.py redis://127.0.0.1:7000"""

import sys
from collections.abc import Callable
from typing import Any

from redis import RedisCluster

FILE = "i2i_swing_20260101.txt"


def main(url: str) -> None:
    with RedisCluster.from_url(
        url, decode_responses=True, protocol=3, socket_timeout=None
    ) as loader:
        send: Callable[..., Any] = loader.execute_command
        # A load names no key. Each primary keeps the rows of its own slots.
        primaries = loader.get_primaries()
        reports = [send("RECO.LOADI2I", FILE, "swing", target_nodes=node) for node in primaries]
        print(f"{sum(report['rows'] for report in reports)} rows on {len(primaries)} primaries")

        # Blending needs the whole index in one slot, so load it under a hash tag as well.
        owner = loader.get_node_from_key("{reco}")
        report = send("RECO.LOAD", "{reco}similar", FILE, target_nodes=owner)
        print(f"{report['rows']} rows in {report['index']}")

    with RedisCluster.from_url(url, decode_responses=True) as cluster:
        send = cluster.execute_command
        for item in (101, 201, 301):
            print(f"like {item}:", send("RECO.TOPN", f"item:similar:swing:{item}", 2))
        seeds = ("SEEDS", 2, 101, 103, "DECAY", 0.75)
        print("blend:", send("RECO.RECOMMEND", report["index"], *seeds, "COUNT", 2))


if __name__ == "__main__":
    main(sys.argv[1])
