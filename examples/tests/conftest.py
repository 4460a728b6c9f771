from contextlib import ExitStack

import pytest
from servers import form_cluster, running_server, wait_until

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
