<?php

// A shop's two calls, TRACK and PAGE: php shop.php 127.0.0.1 6379

declare(strict_types=1);

const SHOP = 'example:shop';
// A shopper is the name of a key, which holds their history.
const OTTER = 'example:shopper:otter';
const WREN = 'example:shopper:wren';
const RECIPE = 'example:learned OF @item ELSE example:catalog OF @item ALIKE category COUNT 3';
const DEFINITION = [
    'catalog' => 'example:catalog',
    'events' => ['view', 'purchase'],
    'learn' => ['example:learned' => ['weights' => ['view' => 1, 'purchase' => 5]]],
    'rules' => ['filter' => '.stock > 0', 'never' => ['@purchase']],
    'pages' => ['product' => ['recipe' => RECIPE]],
];

/** rawCommand gives false for an error, which would otherwise pass unnoticed. */
function send(Redis $redis, string $command, int|string ...$arguments): mixed
{
    $redis->clearLastError();
    $reply = $redis->rawCommand($command, ...$arguments);
    $error = $redis->getLastError();
    return $error === null ? $reply : throw new RedisException($error);
}

/** @param list<string> $ids */
function track(Redis $redis, string $shopper, string $event, array $ids, string ...$options): void
{
    send($redis, 'RECO.TRACK', SHOP, $shopper, $event, count($ids), ...$ids, ...$options);
}

/** @return list<string> */
function productPage(Redis $redis, string $shopper, string $item): array
{
    return send($redis, 'RECO.PAGE', SHOP, 'product', $shopper, 'ITEMS', 1, $item);
}

[, $host, $port] = $argv;
$redis = new Redis();
$redis->connect($host, (int) $port);

send($redis, 'RECO.CATALOG.LOAD', 'example:catalog', 'products.csv');
send($redis, 'RECO.SHOP.SET', SHOP, json_encode(DEFINITION, JSON_THROW_ON_ERROR));
echo 'at first: ', implode(' ', productPage($redis, WREN, '101')), "\n";

track($redis, OTTER, 'view', ['101']);
track($redis, OTTER, 'purchase', ['201']);
$suggestions = productPage($redis, WREN, '101');
echo "after otter's visit: ", implode(' ', $suggestions), "\n";

// With PAGE, "shown" counts impressions, and any other event is a click from that page.
track($redis, WREN, 'shown', $suggestions, 'PAGE', 'product');
track($redis, WREN, 'view', ['201'], 'PAGE', 'product');
track($redis, WREN, 'purchase', ['201']);
echo 'after wren buys 201: ', implode(' ', productPage($redis, WREN, '101')), "\n";

$redis->del(SHOP, OTTER, WREN, 'example:catalog', 'example:learned');
