"""The baselines for a model's export: pairs through pandas, and JSON Lines.

Usage: export_loader.py PORT FILE PREFIX. Prints the seconds, without Python's start and imports.
"""

import json
import sys
import time
from collections.abc import Iterator

import hiredis  # noqa: F401 - redis-py would silently fall back to its slow parser
import pandas as pd
import redis

PIPELINE = 1_000

Rows = Iterator[tuple[object, object]]


def rows_of_pairs(path: str) -> Rows:
    frame = pd.read_csv(path).sort_values("score", ascending=False, kind="stable")
    ids, scores = frame["similar_id"].to_numpy(), frame["score"].to_numpy()
    # A group's positions are several times cheaper than its own data frame.
    for key, places in frame.groupby("item_id", sort=False).indices.items():
        yield key, list(zip(ids[places].tolist(), scores[places].tolist()))


def rows_of_json_lines(path: str) -> Rows:
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            row = json.loads(line)
            yield row["item"], row["similar"]


def main(port: str, path: str, prefix: str) -> None:
    start = time.perf_counter()
    pipeline = redis.Redis("127.0.0.1", int(port)).pipeline(transaction=False)
    encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
    rows = rows_of_pairs(path) if path.endswith(".csv") else rows_of_json_lines(path)
    for key, entries in rows:
        pipeline.set(f"{prefix}{key}", encode(entries))
        if len(pipeline) == PIPELINE:
            pipeline.execute()
    pipeline.execute()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
