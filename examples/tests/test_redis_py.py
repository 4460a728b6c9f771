"""The Python examples, and what docs/clients.md says of redis-py."""

import subprocess
import sys

import pytest
from redis import Redis, RedisCluster, ResponseError, TimeoutError
from redis.exceptions import RedisClusterException
from servers import EXAMPLES, output_of, wait_until

LOAD = ("RECO.LOADI2I", "i2i_swing_20260101.txt", "swing")
# Seven rows at this rate outlast a timeout of half a second.
SLOW_LOAD = (*LOAD, "RATE", 3)


@pytest.mark.parametrize("protocol", [2, 3])
def test_the_example_prints_the_same_in_each_protocol(server, protocol):
    url = f"{server.url}?protocol={protocol}"
    assert output_of(sys.executable, EXAMPLES / "python/standalone.py", url) == [
        "loaded 7 rows into similar",
        "row: [[201,0.91],[102,0.84],[202,0.62],[302,0.35]]",
        "top 2: ['201', '102']",
        "rank of 999: None",
        "201 scores 1.70 because of 101 and 103",
        "102 scores 1.67 because of 101 and 103",
        "in stock and under 20: ['102', '302']",
        "viewed with 101: ['301']",
    ]


def test_the_cluster_example_spreads_rows_and_blends(cluster):
    assert output_of(sys.executable, EXAMPLES / "python/cluster.py", cluster[0].url) == [
        "7 rows on 3 primaries",
        "7 rows in {reco}similar",
        "like 101: ['201', '102']",
        "like 201: ['101', '202']",
        "like 301: ['302', '102']",
        "blend: ['201', '102']",
    ]
    assert sum(bool(node.redis.keys("item:*")) for node in cluster) > 1


@pytest.mark.parametrize(
    "options, scores, map_type",
    [
        ({"protocol": 2}, ["201", "0.91"], list),
        ({"protocol": 3}, [["201", 0.91]], dict),
        ({}, [["201", 0.91]], dict),
    ],
)
def test_replies_take_the_shape_of_the_protocol(server, options, scores, map_type):
    send = Redis.from_url(server.url, decode_responses=True, **options).execute_command
    assert type(send(*LOAD)) is map_type
    assert send("RECO.TOPN", "item:similar:swing:101", 1, "WITHSCORES") == scores
    assert send("RECO.TOPN", "item:similar:swing:101", 1, "JSON") == "[[201,0.91]]"


def test_the_default_timeout_is_five_seconds(server):
    for redis in (Redis("127.0.0.1", server.port), Redis.from_url(server.url)):
        assert redis.connection_pool.get_connection().socket_timeout == 5


def test_a_load_outlives_its_timeout_and_from_url_does_not_retry(server):
    jobs = len(server.redis.execute_command("RECO.JOBS"))
    with pytest.raises(TimeoutError):
        Redis.from_url(server.url, socket_timeout=0.5).execute_command(*SLOW_LOAD)
    wait_until(lambda: len(server.redis.keys("item:*")) == 7)
    assert len(server.redis.execute_command("RECO.JOBS")) == jobs + 1


def test_the_constructor_sends_a_load_again_when_it_times_out(server):
    def unfinished():
        return sum("done" not in job for job in server.redis.execute_command("RECO.JOBS"))

    client = f"redis.Redis('127.0.0.1', {server.port}, socket_timeout=0.5)"
    script = f"import redis; {client}.execute_command{SLOW_LOAD}"
    # A process can be stopped at the first retry, rather than waited for until the tenth.
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        try:
            wait_until(lambda: unfinished() > 1)
        finally:
            process.kill()


def test_a_pipeline_is_a_transaction_which_refuses_loads(server):
    with pytest.raises(ResponseError, match="MULTI"):
        server.redis.pipeline().execute_command(*LOAD).execute()
    [report] = server.redis.pipeline(transaction=False).execute_command(*LOAD).execute()
    assert "loaded" in report


def test_a_cluster_client_cannot_route_a_load(cluster):
    with (
        RedisCluster.from_url(cluster[0].url) as client,
        pytest.raises(RedisClusterException, match="No way to dispatch"),
    ):
        client.execute_command(*LOAD)


def test_a_cluster_client_asks_for_the_keys_unless_given_a_node(cluster):
    def lookups():
        stats = [node.redis.info("commandstats") for node in cluster]
        return sum(s.get("cmdstat_command|getkeys", {"calls": 0})["calls"] for s in stats)

    with RedisCluster.from_url(cluster[0].url) as client:
        blend, before = ("RECO.RECOMMEND", "{a}1", "AND", "{a}2"), lookups()
        assert client.execute_command(*blend) == client.execute_command(*blend) == []
        assert lookups() == before + 2
        client.execute_command("RECO.TOPN", "{a}1", 1)
        assert lookups() == before + 3
        client.execute_command(*blend, target_nodes=client.get_node_from_key("{a}"))
        assert lookups() == before + 3
        with pytest.raises(RedisClusterException, match="same key slot"):
            client.execute_command("RECO.RECOMMEND", "{a}1", "AND", "{b}2")
