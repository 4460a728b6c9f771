#!/bin/sh
# Starts a server with redis.conf on a free loopback port, and loads sample data.
# "demo" shows some answers and stops it; "run" leaves it running until Ctrl-C;
# "storefront PYTHON" serves the example shop from it until Ctrl-C;
# "ui PYTHON" fills it with a sample shop, and serves the console until Ctrl-C.
set -eu

server=${REDIS_SERVER:-redis-server}
client=${server%-server}-cli
log=target/server.log

cli() { "$client" -h 127.0.0.1 -p "$port" "$@"; }

show() {
    printf '\n> %s\n' "$*"
    cli --no-raw "$@"
}

# Succeeds once the server listens, and fails if it exits first.
start() {
    "$server" redis.conf --port "$port" --save '' >"$log" 2>&1 &
    pid=$!
    until grep -q 'Ready to accept connections' "$log"; do
        kill -0 "$pid" 2>/dev/null || return 1
        sleep 0.05
    done
}

port=${PORT:-6379}
trap 'kill "$pid" 2>/dev/null && wait "$pid"' EXIT
trap 'exit 0' INT TERM
until : >"$log" && start; do
    if [ -n "${PORT:-}" ] || ! grep -q 'Address already in use' "$log"; then
        cat "$log" >&2
        exit 1
    fi
    port=$((port + 1))
done

if [ "$1" = storefront ]; then
    export REDIS_URL="redis://127.0.0.1:$port" FLASK_APP=examples/storefront
    "$2" -m flask seed
    printf 'Reco is on port %s. Open the address below; Ctrl-C stops both.\n' "$port"
    "$2" -m flask run --no-debug --host 127.0.0.1 --port "${WEB_PORT:-0}"
    exit
fi

if [ "$1" = ui ]; then
    printf 'Reco is on port %s. Open the address below; Ctrl-C stops both.\n' "$port"
    PYTHONPATH=examples "$2" -m sample_shop target/release/reco "$port" "127.0.0.1:${WEB_PORT:-0}"
    exit
fi

printf '> RECO.LOADALL . DATE 20260101\n'
cli --raw RECO.LOADALL . DATE 20260101 | awk '
    previous == "status" { status = $0 }
    previous == "index" { name = $0 }
    previous == "rows" && status != "missing" { printf "%-24s %-8s %s rows\n", name, status, $0 }
    { previous = $0 }'

if [ "$1" = run ]; then
    printf '\nThe server is running; Ctrl-C stops it. In another terminal, try:\n'
    printf '  %s -p %s RECO.TOPN item:similar:swing:101 3 WITHSCORES\n' "$client" "$port"
    wait "$pid"
    exit
fi

show GET item:similar:swing:101
show TTL item:similar:swing:101
show RECO.TOPN item:similar:swing:101 2 WITHSCORES
show RECO.TOPN interest:hot:platform:pc 3 EXCLUDE 1 101
show RECO.RANK reco:i2i:swing 202 OF 101
