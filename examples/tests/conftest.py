import os
import shutil
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright
from servers import form_cluster, running_server, wait_until
from werkzeug.serving import make_server

from storefront import create_app
from storefront.seed import seed


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """The one server of the run, empty and idle."""
    yield shared_server
    redis = shared_server.redis
    wait_until(lambda: all("done" in job for job in redis.execute_command("RECO.JOBS")))
    redis.flushall()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        nodes = [
            stack.enter_context(running_server(tmp_path_factory.mktemp("node"), cluster=True))
            for _ in range(3)
        ]
        form_cluster(nodes)
        yield nodes


@pytest.fixture
def app(server, monkeypatch):
    monkeypatch.setenv("REDIS_URL", server.url)
    app = create_app()
    seed(app.extensions["redis"])
    return app


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM") or "chromium")
    assert chromium, "chromium is not on PATH; install it, or name a browser in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def site(app):
    web = make_server("127.0.0.1", 0, app, threaded=True)
    # The server then waits for its requests, so that a late view cannot reach the next test.
    web.daemon_threads = False
    serving = threading.Thread(target=web.serve_forever, args=[0.02])
    serving.start()
    yield f"http://127.0.0.1:{web.port}"
    web.shutdown()
    serving.join()


@pytest.fixture
def errors():
    """What the page's console reported. A test that expects an error takes it out."""
    return []


@pytest.fixture
def page(browser, site, errors):
    """Fails the test on any error in the console, which includes whatever the CSP blocked."""
    with browser.new_context(base_url=site) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        yield page
    assert errors == []
