import os
import re
import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest
from servers import MODULE, ROOT, free_ports, wait_until


def test_the_launcher_serves_a_seeded_shop_until_it_is_stopped(tmp_path):
    """Runs what `make storefront` runs, in a tree whose release module is the test build."""
    for name in ("redis.conf", "samples", "examples"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "target/release").mkdir(parents=True)
    (tmp_path / "target/release/libreco.so").symlink_to(MODULE)
    [port], log = free_ports(1), tmp_path / "output"

    with (
        log.open("w") as output,
        subprocess.Popen(
            [ROOT / "scripts/serve.sh", "storefront", sys.executable],
            cwd=tmp_path,
            env=os.environ | {"PORT": str(port), "WEB_PORT": "", "FLASK_DEBUG": "1"},
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as launcher,
    ):
        try:
            wait_until(lambda: launcher.poll() is not None or "CTRL+C" in log.read_text())
            address = re.search(r"http://127\.0\.0\.1:\d+", log.read_text())
            assert address, log.read_text()
            with build_opener(ProxyHandler({})).open(address[0]) as response:
                assert b"Because you viewed Rubber plant" in response.read()
        finally:
            os.killpg(launcher.pid, signal.SIGTERM)

    assert launcher.returncode == 0
    assert "Debug mode: off" in log.read_text()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
