import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest
from servers import MODULE, ROOT, free_ports, wait_until


@contextmanager
def launched(tmp_path, what, ready):
    """Runs what `make WHAT` runs, in a tree whose release build is the test build.

    Gives the front page, once the output has the text `ready`.
    """
    for name in ("redis.conf", "samples", "examples"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "target/release").mkdir(parents=True)
    (tmp_path / "target/release/libreco.so").symlink_to(MODULE)
    (tmp_path / "target/release/reco").symlink_to(ROOT / "target/debug/reco")
    [port], log = free_ports(1), tmp_path / "output"

    with (
        log.open("w") as output,
        subprocess.Popen(
            [ROOT / "scripts/serve.sh", what, sys.executable],
            cwd=tmp_path,
            env=os.environ | {"PORT": str(port), "WEB_PORT": "", "FLASK_DEBUG": "1"},
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as launcher,
    ):
        try:
            wait_until(lambda: launcher.poll() is not None or ready in log.read_text())
            address = re.search(r"http://127\.0\.0\.1:\d+", log.read_text())
            assert address, log.read_text()
            with build_opener(ProxyHandler({})).open(address[0]) as response:
                yield response.read().decode()
        finally:
            os.killpg(launcher.pid, signal.SIGTERM)

    assert launcher.returncode == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_the_launcher_serves_a_seeded_shop_until_it_is_stopped(tmp_path):
    with launched(tmp_path, "storefront", ready="CTRL+C") as page:
        assert "Because you viewed Rubber plant" in page
    assert "Debug mode: off" in (tmp_path / "output").read_text()


def test_the_launcher_serves_the_console_of_a_sample_shop_until_it_is_stopped(tmp_path):
    with launched(tmp_path, "ui", ready="listening on") as page:
        assert "viewed_together" in page
