"""A batch cache whose keys are hashes of the inputs, so that nothing needs invalidating."""

import json
from collections.abc import Callable
from hashlib import sha256
from typing import TypeVar

from redis import Redis

TTL_SECONDS = 60

Input = TypeVar("Input")
Output = TypeVar("Output")


def cached(
    redis: Redis,
    prefix: str,
    inputs: list[Input],
    build: Callable[[list[Input]], list[Output]],
) -> list[Output]:
    """Gives `build(inputs)`, building only what is missing. Both sides must be JSON."""
    keys = [prefix + sha256(json.dumps(input).encode()).hexdigest() for input in inputs]
    found = dict(zip(keys, redis.mget(keys), strict=True))
    values = {key: json.loads(text) for key, text in found.items() if text}
    missing = {key: input for key, input in zip(keys, inputs) if key not in values}
    if missing:
        pipe = redis.pipeline(transaction=False)
        for key, value in zip(missing, build(list(missing.values())), strict=True):
            values[key] = value
            pipe.set(key, json.dumps(value), ex=TTL_SECONDS)
        pipe.execute()
    return [values[key] for key in keys]
