"""The leaderboard class, and what docs/clients.md says of phpredis."""

import json

import pytest
from servers import EXAMPLES, output_of, wait_until

PRELUDE = """<?php
declare(strict_types=1);
require 'Leaderboard.php';
use Reco\\Leaderboard;
function connect(): Redis {
    $redis = new Redis();
    $redis->connect('127.0.0.1', (int) getenv('REDIS_PORT'));
    return $redis;
}
function show(mixed $value): void { echo json_encode($value), "\\n"; }
function failure(callable $call): void {
    try { $call(); show(null); } catch (Exception $error) { show($error->getMessage()); }
}
$redis = connect();
$board = new Leaderboard($redis, 'board');
"""


@pytest.fixture
def php(server, monkeypatch):
    """Runs statements after PRELUDE, and gives the values that they show."""
    monkeypatch.setenv("REDIS_PORT", str(server.port))
    return lambda code: [
        json.loads(line) for line in output_of("php", input=PRELUDE + code, cwd=EXAMPLES / "php")
    ]


def test_the_example_ranks_and_leaves_nothing(server):
    assert output_of("php", EXAMPLES / "php/demo.php", "127.0.0.1", server.port) == [
        'top 2: ["mug","teapot"]',
        'bottom 2: [["strainer",1],["teapot",12]]',
        'podium: "mug > teapot > strainer"',
        "rank of mug: 0",
        "rank of mug from the bottom: 2",
        "rank of kettle: null",
        "score of teapot, reopened: 12",
        "rank of teapot beside strainer: 0",
        'top 2 of both days: [["teapot",32],["mug",30.5]]',
        "sold 10 or more: 2",
    ]
    assert server.redis.dbsize() == 0


def test_each_board_without_a_key_gets_its_own(php, server):
    keys = php("""for ($i = 0; $i < 100; $i++) {
        $board = new Leaderboard($redis); $board->add('a'); show($board->key);
    }""")
    assert sorted(keys) == sorted(server.redis.keys("leaderboard:*")) and len(keys) == 100


def test_adding_replaces_the_score_exactly(php):
    assert php("""
        show([$board->add(101), $board->score(101), $board->add('101', 0.1 + 0.2)]);
        show([$board->top(5, withScores: true), $board->top(0), $board->score('absent')]);
        show([$board->add('BOTTOM', -1e300), $board->rank('BOTTOM'), $board->score('BOTTOM')]);
    """) == [[True, 1, False], [[["101", 0.1 + 0.2]], [], None], [True, 1, -1e300]]


def test_counts_and_ranks_among_friends_take_their_edge_cases(php):
    assert php("""
        show([$board->count(), $board->rankAmong('a', ['b'])]);
        $board->add('a', -1); $board->add('b', 2); $board->add(3, 3);
        show([$board->count(), $board->count(2), $board->count(2.5)]);
        show([$board->rankAmong('a', []), $board->rankAmong('a', ['a', 3, 3, 'absent'])]);
    """) == [[0, None], [3, 2, 1], [0, 1]]


def test_the_class_throws_on_errors_and_recovers(php):
    count, score, wrong_type, absent = php("""
        failure(fn () => $board->top(-1));
        failure(fn () => $board->add('a', INF));
        $redis->lPush('list', 'a');
        failure(fn () => (new Leaderboard($redis, 'list'))->rank('a'));
        show($board->rank('a'));
    """)
    assert count.startswith("ERR") and "finite" in score and wrong_type.startswith("WRONGTYPE")
    assert absent is None


def test_raw_commands_skip_the_prefix_and_the_class_applies_it(php, server):
    php("""
        $redis->setOption(Redis::OPT_PREFIX, 'shop:');
        $redis->rawCommand('RECO.BOARD.ADD', 'raw', 1, 'a');
        $redis->set('ordinary', 'a');
        $board->add('a');
    """)
    assert sorted(server.redis.keys()) == ["raw", "shop:board", "shop:ordinary"]


def test_nil_and_errors_are_both_false(php):
    nil, first, error, later = php("""
        $board->add('first');
        show([$redis->rawCommand('RECO.RANK', 'board', 'absent'), $redis->getLastError()]);
        show($redis->rawCommand('RECO.RANK', 'board', 'first') == false);
        show([$redis->rawCommand('RECO.RANK', 'board'), $redis->getLastError()]);
        show([$redis->rawCommand('RECO.RANK', 'board', 'absent'), $redis->getLastError()]);
    """)
    assert nil[0] is False and nil[1] is None and first is True
    assert error[0] is False and error[1].startswith("ERR") and later == error


def test_replies_are_resp2(php):
    assert php("""
        $redis->rawCommand('RECO.BOARD.ADD', 'board', 'inf', 'a', 2.5, 'b');
        $top = $redis->rawCommand('RECO.TOPN', 'board', 2, 'WITHSCORES');
        show([$top, (float) $top[1]]);
        show(array_column(array_chunk($redis->rawCommand('RECO.INFO', 'board'), 2), 1, 0)['members']);
    """) == [[["a", "inf", "b", "2.5"], 0], 2]


def test_a_serializer_makes_set_members_miss_the_filters(php):
    assert php("""
        $board->add('101');
        $redis->sAdd('plain', '101');
        $redis->setOption(Redis::OPT_SERIALIZER, Redis::SERIALIZER_PHP);
        $redis->sAdd('serialized', '101');
        show($redis->rawCommand('RECO.TOPN', 'board', 1, 'NOTIN', 'plain'));
        show($redis->rawCommand('RECO.TOPN', 'board', 1, 'NOTIN', 'serialized'));
    """) == [[], ["101"]]


def test_a_load_outlives_the_default_socket_timeout(php, server):
    failure, status = php("""
        ini_set('default_socket_timeout', '1');
        $load = ['RECO.LOADI2I', 'i2i_swing_20260101.txt', 'swing', 'RATE', 3];
        failure(fn () => connect()->rawCommand(...$load));
        $patient = connect();
        $patient->setOption(Redis::OPT_READ_TIMEOUT, -1);
        show($patient->rawCommand(...$load, ...['PREFIX', 'patient:'])[3]);
    """)
    assert "read" in failure and status == "loaded"
    wait_until(lambda: len(server.redis.keys("item:*")) == 7)
