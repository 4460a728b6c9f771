"""The Node example, and what docs/clients.md says of node-redis."""

import json

import pytest
from servers import EXAMPLES, output_of

PRELUDE = """
import { createClient, RESP_TYPES } from "redis";
const connect = (options) => createClient({ url: process.env.REDIS_URL, ...options }).connect();
const show = (value) => console.log(JSON.stringify(value));
const slowLoad = ["RECO.LOADI2I", "i2i_swing_20260101.txt", "swing", "RATE", "5"];
const redis = await connect();
"""


@pytest.fixture
def node(server, monkeypatch):
    """Runs statements after PRELUDE, and gives the values that they show."""
    monkeypatch.setenv("REDIS_URL", server.url)

    def run(code):
        script = f"{PRELUDE}{code}\nprocess.exit();"
        lines = output_of("node", "--input-type=module", input=script, cwd=EXAMPLES / "node")
        return [json.loads(line) for line in lines]

    return run


def test_the_example_loads_and_blends(server):
    assert output_of("node", EXAMPLES / "node/recommend.js", server.url) == [
        "loaded 7 rows into related",
        "top 2: 201 (0.91), 102 (0.84)",
        "rank of 999: null",
        "201 scores 1.70 because of 101 and 103",
        "102 scores 1.67 because of 101 and 103",
    ]


def test_the_feed_example_counts_unread_posts_and_leaves_nothing(server):
    assert output_of("node", EXAMPLES / "node/feed.js", server.url) == [
        "wren liked teapot",
        "unread: 2",
        "unread with fox muted: 1",
        "otter follows 2 and has 0 followers",
    ]
    assert server.redis.dbsize() == 0


def test_raw_commands_skip_the_prefix(node, server):
    node("""
        const prefixed = await connect({ keyPrefix: "shop:" });
        await prefixed.set("ordinary", "a");
        await prefixed.sendCommand(["RECO.BOARD.ADD", "raw", "1", "a"]);
    """)
    assert sorted(server.redis.keys()) == ["raw", "shop:ordinary"]


def test_a_number_is_no_argument(node):
    assert node("""
        await redis.sendCommand(["RECO.TOPN", "board", 1]).catch((error) => show(error.name));
    """) == ["TypeError"]


def test_a_load_holds_up_its_own_client_only(node):
    assert node("""
        const other = await redis.duplicate().connect();
        await Promise.all([
            redis.sendCommand(slowLoad).then(() => show("load")),
            redis.ping().then(() => show("same client")),
            other.ping().then(() => show("duplicate")),
        ]);
    """) == ["duplicate", "load", "same client"]


def test_long_integers_lose_digits_unless_read_as_text(node):
    long = "9007199254740993"
    parsed, id, text_id, score, mapped = node(
        f'const long = "{long}";'
        """
        await redis.sendCommand(["RECO.LOADINTEREST", "f", "hot", "DATA", `all\\t${long},1`]);
        show(String(JSON.parse(await redis.get("interest:hot:all"))[0]));
        show((await redis.sendCommand(["RECO.TOPN", "interest:hot:all", "1"]))[0]);
        const asText = ["IDS", "TEXT", "DATA", `all\\t${long},1`];
        await redis.sendCommand(["RECO.LOADINTEREST", "f", "new", ...asText]);
        show(JSON.parse(await redis.get("interest:new:all"))[0]);

        await redis.sendCommand(["RECO.BOARD.CREATE", "board", "INT"]);
        await redis.sendCommand(["RECO.BOARD.ADD", "board", long, "a"]);
        const rank = ["RECO.RANK", "board", "a", "WITHSCORE"];
        show(String((await redis.sendCommand(rank))[1]));
        show((await redis.sendCommand(rank, { typeMapping: { [RESP_TYPES.NUMBER]: String } }))[1]);
        """
    )
    assert id == text_id == mapped == long
    assert long not in (parsed, score)
