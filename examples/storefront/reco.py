"""Reco's commands through redis-py, which has no methods for them."""

import json
from typing import Any

from redis import Redis


def call(redis: Redis, command: str, *args: str | bytes | int) -> Any:
    return redis.execute_command(f"RECO.{command}", *args)  # type: ignore[no-untyped-call]


def read(redis: Redis, command: str, *args: str | int) -> Any:
    """JSON has the same shape under RESP2 and RESP3, and is one string to parse."""
    return json.loads(call(redis, command, *args, "JSON"))


def as_map(reply: Any) -> dict[str, Any]:
    """For commands without JSON. RESP2 flattens a map to alternating fields and values."""
    return reply if isinstance(reply, dict) else dict(zip(reply[::2], reply[1::2], strict=True))
