"""The programs that run one small shop on TRACK and PAGE, in each language."""

import sys

import pytest
from servers import EXAMPLES, output_of


@pytest.mark.parametrize("client", ["redis-py RESP2", "redis-py RESP3", "phpredis", "node-redis"])
def test_a_page_learns_from_one_shopper_and_drops_what_another_bought(server, client):
    commands = {
        "redis-py RESP2": (sys.executable, "python/shop.py", f"{server.url}?protocol=2"),
        "redis-py RESP3": (sys.executable, "python/shop.py", f"{server.url}?protocol=3"),
        "phpredis": ("php", "php/shop.php", "127.0.0.1", server.port),
        "node-redis": ("node", "node/shop.js", server.url),
    }
    assert output_of(*commands[client], cwd=EXAMPLES) == [
        "at first: 102 103 401",
        "after otter's visit: 201 102 103",
        "after wren buys 201: 102 103 401",
    ]
    assert server.redis.dbsize() == 0
