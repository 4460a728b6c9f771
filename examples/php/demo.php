<?php

// php demo.php 127.0.0.1 6379

declare(strict_types=1);

require __DIR__ . '/Leaderboard.php';

use Reco\Leaderboard;

function show(string $label, mixed $value): void
{
    echo "$label: ", json_encode($value), "\n";
}

[, $host, $port] = $argv;
$redis = new Redis();
$redis->connect($host, (int) $port);
$redis->setOption(Redis::OPT_PREFIX, 'shop:');

$sales = new Leaderboard($redis);
$sales->add('teapot', 12);
$sales->add('mug', 30.5);
$sales->add('strainer');

show('top 2', $sales->top(2));
show('bottom 2', $sales->top(2, highestFirst: false, withScores: true));
show('podium', $sales->top(3, callback: fn (array $ids): string => implode(' > ', $ids)));
show('rank of mug', $sales->rank('mug'));
show('rank of mug from the bottom', $sales->rank('mug', highestFirst: false));
show('rank of kettle', $sales->rank('kettle'));
show('score of teapot, reopened', (new Leaderboard($redis, $sales->key))->score('teapot'));
show('rank of teapot beside strainer', $sales->rankAmong('teapot', ['strainer']));

$yesterday = new Leaderboard($redis);
$yesterday->add('teapot', 20);
$total = new Leaderboard($redis);
$total->storeSum($sales, $yesterday);
show('top 2 of both days', $total->top(2, withScores: true));
show('sold 10 or more', $total->count(atLeast: 10));

$redis->del($sales->key, $yesterday->key, $total->key);
