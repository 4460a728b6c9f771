<?php

declare(strict_types=1);

namespace Reco;

use InvalidArgumentException;
use Redis;
use RedisException;

/** A leaderboard kept in a Reco board. Ranks start at 0. */
final class Leaderboard
{
    /** Without the connection's prefix. Pass it to the constructor to open the same board again. */
    public readonly string $key;

    /** With no key, the board gets a new one: 128 random bits need no check for collisions. */
    public function __construct(private readonly Redis $redis, ?string $key = null)
    {
        $this->key = $key ?? 'leaderboard:' . bin2hex(random_bytes(16));
    }

    /** Sets the member's score, and tells whether the member is new. */
    public function add(int|string $member, float $score = 1): bool
    {
        // PHP would read "inf" back as 0.
        if (!is_finite($score)) {
            throw new InvalidArgumentException("The score must be finite, not $score");
        }
        // var_export keeps every digit of a float, and a cast to string does not.
        return $this->call('RECO.BOARD.ADD', var_export($score, true), $member) === 1;
    }

    /**
     * The first $count members: their ids, or [id, score] pairs. With a callback, what it makes of them.
     * Pairs keep ids as strings, where the keys of an array would turn "101" into 101.
     *
     * @param (callable(list<string>|list<array{string, float}>): mixed)|null $callback
     */
    public function top(
        int $count,
        bool $highestFirst = true,
        bool $withScores = false,
        ?callable $callback = null,
    ): mixed {
        $options = [...self::direction($highestFirst), ...($withScores ? ['WITHSCORES'] : [])];
        $entries = $this->call('RECO.TOPN', $count, ...$options);
        if ($withScores) {
            $entries = array_map(
                static fn (array $pair): array => [$pair[0], (float) $pair[1]],
                array_chunk($entries, 2),
            );
        }
        return $callback === null ? $entries : $callback($entries);
    }

    /** Null if the member is not on the board. */
    public function rank(int|string $member, bool $highestFirst = true): ?int
    {
        return $this->call('RECO.RANK', $member, ...self::direction($highestFirst));
    }

    /** Null if the member is not on the board. */
    public function score(int|string $member): ?float
    {
        $found = $this->call('RECO.RANK', $member, 'WITHSCORE');
        return $found ? (float) $found[1] : null;
    }

    /**
     * The rank among the member and these friends. Null if the member is not on the board.
     *
     * @param list<int|string> $friends
     */
    public function rankAmong(int|string $member, array $friends): ?int
    {
        return $this->call('RECO.RANK', $member, 'AMONG', count($friends) + 1, $member, ...$friends);
    }

    /** How many members have at least this score. */
    public function count(float $atLeast = -INF): int
    {
        return $this->call('RECO.COUNT', 'MINSCORE', var_export($atLeast, true));
    }

    /** Replaces this board with the sum of the others, and gives its number of members. */
    public function storeSum(self ...$boards): int
    {
        $keys = array_map(fn (self $board): string => $this->redis->_prefix($board->key), $boards);
        return $this->call('RECO.BOARD.STORE', count($keys), ...$keys);
    }

    /** @return list<string> */
    private static function direction(bool $highestFirst): array
    {
        return $highestFirst ? [] : ['BOTTOM'];
    }

    /** rawCommand does not prefix keys, and gives false both for nil and for an error. */
    private function call(string $command, int|string ...$arguments): mixed
    {
        $this->redis->clearLastError();
        $reply = $this->redis->rawCommand($command, $this->redis->_prefix($this->key), ...$arguments);
        $error = $this->redis->getLastError();
        if ($error !== null) {
            throw new RedisException($error);
        }
        return $reply === false ? null : $reply;
    }
}
