"""The load benchmark's baseline: a pipelined loader, as a careful team would write it.

Usage: loader.py PORT DIRECTORY DATE
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import hiredis  # noqa: F401 - redis-py would silently fall back to its slow parser
import redis

DAY = 86_400
PIPELINE = 1_000
FILES = [
    ("i2i_swing", "item:similar:swing:", 7),
    ("i2i_session_w2v", "item:similar:w2v:", 7),
    ("i2i_deepwalk", "item:similar:deepwalk:", 7),
    ("i2i_content_name", "item:similar:content_name:", 30),
    ("i2i_content_pic", "item:similar:content_pic:", 30),
    ("interest_aggregation_hot", "interest:hot:", 3),
    ("interest_aggregation_cart", "interest:cart:", 3),
    ("interest_aggregation_new", "interest:new:", 3),
    ("interest_aggregation_global", "interest:global:", 7),
]


def neighbours(text: str) -> object:
    pairs = (pair.split(":") for pair in text.split(","))
    return [(int(item), float(score)) for item, score in pairs]


def items(text: str) -> object:
    return list(map(int, text.split(",")))


def main(port: str, directory: str, date: str) -> None:
    pipeline = redis.Redis("127.0.0.1", int(port)).pipeline(transaction=False)
    encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
    for stem, prefix, days in FILES:
        parse: Callable[[str], object] = neighbours if stem.startswith("i2i") else items
        with (Path(directory) / f"{stem}_{date}.txt").open(encoding="utf-8") as lines:
            for line in lines:
                fields = line.rstrip("\n").split("\t")
                pipeline.set(
                    prefix + fields[0], encode(parse(fields[-1])), ex=days * DAY
                )
                if len(pipeline) == PIPELINE:
                    pipeline.execute()
    pipeline.execute()


if __name__ == "__main__":
    main(*sys.argv[1:])
