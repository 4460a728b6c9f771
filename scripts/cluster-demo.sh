#!/bin/sh
# Starts a cluster of three nodes and a gateway on free loopback ports, shows a feed, and stops them.
set -eu

server=${REDIS_SERVER:-redis-server}
client=${server%-server}-cli
built=$PWD/target/release
work=$(mktemp -d)
pids=

# shellcheck disable=SC2086
trap 'kill $pids 2>/dev/null || true; wait; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

# Runs a program in the background, and succeeds once its log has the text. It fails if the program exits first.
start() {
    text=$1
    shift
    : >"$log"
    "$@" >"$log" 2>&1 &
    until grep -q "$text" "$log"; do
        kill -0 $! 2>/dev/null || return 1
        sleep 0.05
    done
    pids="$pids $!"
}

port=7100
ports=
for node in 1 2 3; do
    log=$work/node$node.log
    until port=$((port + 1)) && start 'Ready to accept connections' "$server" --bind 127.0.0.1 --port "$port" \
        --save '' --dir "$work" --cluster-enabled yes --cluster-config-file "nodes$port.conf" \
        --loadmodule "$built/libreco.so"; do
        grep -q 'Address already in use' "$log" || { cat "$log" >&2; exit 1; }
    done
    ports="$ports $port"
done

# shellcheck disable=SC2046,SC2086
"$client" --cluster create $(printf '127.0.0.1:%s ' $ports) --cluster-yes >"$work/create.log"
for port in $ports; do
    until "$client" -h 127.0.0.1 -p "$port" CLUSTER INFO | grep -q cluster_state:ok; do sleep 0.1; done
done

log=$work/gateway.log
start 'listening on' "$built/reco" gateway --redis-host 127.0.0.1 --redis-port "$port" --listen 127.0.0.1:0 ||
    { cat "$log" >&2; exit 1; }
gateway=$(sed -n 's/^listening on .*://p' "$log")
printf 'The nodes are on the ports%s, and the gateway is on %s.\n' "$ports" "$gateway"

show() {
    printf '\n> %s\n' "$*"
    "$client" -h 127.0.0.1 -p "$gateway" -3 -e --no-raw "$@"
}

show RECO.FEED.ENTITY net listing:101 OWNER shop:9 DATA 'Blue mug'
show RECO.FEED.FOLLOW net user:42 shop:9
show RECO.FEED.POST net user:1 liked listing:101
show RECO.FEED.POST net user:3 liked listing:101
show RECO.FEED.GET net user:42 GROUP OBJECT SHOW 1 HYDRATE

printf '\n'
for port in $ports; do
    printf 'The node on port %s holds %s parts.\n' "$port" "$("$client" -h 127.0.0.1 -p "$port" DBSIZE)"
done
"$built/reco" check --redis-host 127.0.0.1 --redis-port "$port"
