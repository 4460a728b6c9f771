"""A split network on a cluster, through a gateway, from each client library."""

import json
import subprocess

import pytest
from redis import Redis, ResponseError
from servers import EXAMPLES, ROOT, output_of


@pytest.fixture
def port(cluster, monkeypatch):
    """The port of a gateway, before a cluster that has no network."""
    command = [ROOT / "target/debug/reco", "gateway", "--redis-url", cluster[0].url]
    command += ["--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as gateway:
        try:
            port = int(gateway.stdout.readline().rpartition(":")[2])
            monkeypatch.setenv("GATEWAY_PORT", str(port))
            yield port
            with Redis("127.0.0.1", port) as redis:
                redis.delete("net")
        finally:
            gateway.kill()


def subjects(page):
    return [story["activities"][0]["subject"] for story in json.loads(page)["stories"]]


@pytest.mark.parametrize("protocol", [2, 3])
def test_redis_py(port, protocol):
    with Redis("127.0.0.1", port, protocol=protocol, client_name="web") as redis:
        pipeline = redis.pipeline(transaction=False)
        for time, user in enumerate(["ann", "bob"]):
            pipeline.execute_command("RECO.FEED.FOLLOW", "net", "me", user)
            pipeline.execute_command("RECO.FEED.POST", "net", user, "likes", "cup", "AT", time)
        pipeline.execute_command("RECO.FEED.GET", "net", "me", "JSON")
        *answers, page = pipeline.execute()
        assert (answers, subjects(page), redis.exists("net")) == ([1, 0, 1, 1], ["bob", "ann"], 1)

        with pytest.raises(ResponseError, match="no transactions"):
            redis.pipeline().execute_command("RECO.FEED.UNFOLLOW", "net", "me", "ann").execute()
        assert redis.execute_command("RECO.FEED.COUNT", "net", "me") == [2, 2]


def test_ioredis(port):
    script = """
        import { Redis } from "ioredis";
        const redis = new Redis(Number(process.env.GATEWAY_PORT), "127.0.0.1", { connectionName: "web" });
        const pipeline = redis.pipeline();
        ["ann", "bob"].forEach((user, time) => {
            pipeline.call("RECO.FEED.FOLLOW", "net", "me", user);
            pipeline.call("RECO.FEED.POST", "net", user, "likes", "cup", "AT", time);
        });
        console.log(JSON.stringify(await pipeline.exec()));
        console.log(await redis.call("RECO.FEED.GET", "net", "me", "JSON"));
        await redis.quit();
    """
    answers, page = output_of("node", "--input-type=module", input=script, cwd=EXAMPLES / "node")
    assert json.loads(answers) == [[None, 1], [None, 0], [None, 1], [None, 1]]
    assert subjects(page) == ["bob", "ann"]


def test_node_redis(port):
    script = """
        import { createClient } from "redis";
        const redis = await createClient({ url: `redis://127.0.0.1:${process.env.GATEWAY_PORT}` }).connect();
        await redis.sendCommand(["RECO.FEED.FOLLOW", "net", "me", "ann"]);
        const [, , mark] = await redis.sendCommand(["RECO.FEED.GET", "net", "me", "WITHMARK"]);
        await redis.sendCommand(["RECO.FEED.POST", "net", "ann", "likes", "cup"]);
        console.log(JSON.stringify(await redis.sendCommand(["RECO.FEED.COUNT", "net", "me", "AFTER", mark])));
        await redis.close();
    """
    assert output_of("node", "--input-type=module", input=script, cwd=EXAMPLES / "node") == [
        "[1,1]"
    ]


def test_phpredis(port):
    script = """<?php
        $redis = new Redis();
        $redis->pconnect('127.0.0.1', (int) getenv('GATEWAY_PORT'));
        $redis->select(0);
        $pipeline = $redis->pipeline();
        foreach (['ann', 'bob'] as $time => $user) {
            $pipeline->rawCommand('RECO.FEED.FOLLOW', 'net', 'me', $user);
            $pipeline->rawCommand('RECO.FEED.POST', 'net', $user, 'likes', 'cup', 'AT', $time);
        }
        echo json_encode($pipeline->exec()), "\\n";
        echo $redis->rawCommand('RECO.FEED.GET', 'net', 'me', 'JSON'), "\\n";
    """
    answers, page = output_of("php", input=script)
    assert (json.loads(answers), subjects(page)) == ([1, 0, 1, 1], ["bob", "ann"])
