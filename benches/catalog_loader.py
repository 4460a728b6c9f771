"""The catalogue benchmark's baseline: an importer that fills a hash of JSON.

Usage: catalog_loader.py PORT FILE KEY
"""

import csv
import json
import sys
from itertools import islice
from pathlib import Path

import hiredis  # noqa: F401 - redis-py would silently fall back to its slow parser
import redis
from redis.typing import EncodableT, FieldT

FIELDS_IN_A_COMMAND = 1_000
COMMANDS_IN_A_PIPELINE = 20


def main(port: str, file: str, key: str) -> None:
    pipeline = redis.Redis("127.0.0.1", int(port)).pipeline(transaction=False)
    encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
    with Path(file).open(encoding="utf-8", newline="") as lines:
        rows = csv.reader(lines)
        next(rows)
        while batch := list(islice(rows, FIELDS_IN_A_COMMAND)):
            objects: dict[FieldT, EncodableT] = {
                item: encode(
                    {
                        "category": category,
                        "brand": brand,
                        "stock": int(stock),
                        "margin": float(margin),
                        "added": added,
                    }
                )
                for item, category, brand, stock, margin, added in batch
            }
            pipeline.hset(key, mapping=objects)
            if len(pipeline) == COMMANDS_IN_A_PIPELINE:
                pipeline.execute()
    pipeline.execute()


if __name__ == "__main__":
    main(*sys.argv[1:])
