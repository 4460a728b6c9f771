"""Real servers with the module, on free loopback ports."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from redis import Redis

EXAMPLES = Path(__file__).resolve().parents[1]
ROOT = EXAMPLES.parent
MODULE = (
    ROOT / "target/debug/deps" / ("libreco.dylib" if sys.platform == "darwin" else "libreco.so")
)
SLOTS = 16384


@dataclass
class Server:
    port: int
    redis: Redis

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def free_ports(count):
    with ExitStack() as stack:
        listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


@contextmanager
def running_server(directory, cluster=False, port=None):
    free_port, bus_port = free_ports(2)
    port = port or free_port
    log = directory / "log"
    log.touch()
    settings = {
        "bind": "127.0.0.1",
        "port": port,
        "save": "",
        "dir": directory,
        "logfile": log,
        "loadmodule": MODULE,
        "reco.data-dir": ROOT / "samples",
        "cluster-enabled": "yes" if cluster else "no",
        "cluster-port": bus_port,
    }
    command = [os.environ.get("REDIS_SERVER") or "redis-server"]
    command += [word for name, value in settings.items() for word in (f"--{name}", str(value))]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: process.poll() is not None or "Ready to accept" in log.read_text())
            assert process.poll() is None, log.read_text()
            with Redis("127.0.0.1", port, decode_responses=True, protocol=2) as redis:
                yield Server(port, redis)
            assert process.poll() is None and "panicked" not in log.read_text(), log.read_text()
        finally:
            process.kill()


def form_cluster(nodes):
    for at, node in enumerate(nodes):
        first, end = SLOTS * at // len(nodes), SLOTS * (at + 1) // len(nodes)
        node.redis.execute_command("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        node.redis.execute_command("CLUSTER", "SET-CONFIG-EPOCH", at + 1)
    for at, node in enumerate(nodes):
        bus_port = node.redis.config_get("cluster-port")["cluster-port"]
        for other in nodes[:at]:
            other.redis.execute_command("CLUSTER", "MEET", "127.0.0.1", node.port, bus_port)
    wait_until(lambda: all(node.redis.cluster("INFO")["cluster_state"] == "ok" for node in nodes))


def state_of(redis):
    """Every key but the storefront's caches and its record of the stories that were read."""
    ignored = ("store:cache:", "store:read:")
    return {key: redis.dump(key) for key in redis.keys("*") if not key.startswith(ignored)}


def output_of(*command, **options):
    """The lines that a program prints. It must succeed, and say nothing on stderr."""
    words = [str(word) for word in command]
    result = subprocess.run(
        words, capture_output=True, text=True, timeout=60, check=False, **options
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout.splitlines()
