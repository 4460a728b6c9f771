#!/bin/sh
# Installs the build that `cargo test` left, serves a Top-N from it, reinstalls and uninstalls.
set -eu

server=${REDIS_SERVER:-redis-server}
work=$(mktemp -d)
trap '[ -z "${pid:-}" ] || { kill "$pid" && wait "$pid"; } || true; rm -rf "$work"' EXIT

check() {
    behaviour=$1
    shift
    "$@" || { echo "FAILED: $behaviour" >&2 && exit 1; }
    echo "ok: $behaviour"
}

installer() { scripts/install.sh "$@" >/dev/null; }
refuses() { ! env "$@" 2>/dev/null; }

# Succeeds once the server listens, and fails if it exits first.
start() {
    : >"$work/log"
    (cd "$work" && exec "$server" "$config" --port "$port" --save '') >"$work/log" 2>&1 &
    pid=$!
    until grep -q 'Ready to accept connections' "$work/log"; do
        kill -0 "$pid" 2>/dev/null || { pid= && return 1; }
        sleep 0.05
    done
}

unset DESTDIR SYSCONFDIR REDISCLI_AUTH
export PREFIX="$work/a prefix" RECO_SOURCE=. RECO_BUILT="$work"
config=$PREFIX/etc/reco/reco.conf
cp target/debug/reco "$work"
for library in target/debug/deps/libreco.so target/debug/deps/libreco.dylib; do
    [ ! -e "$library" ] || cp "$library" "$work/libreco.so"
done

installer
port=16379
until start; do
    grep -q 'Address already in use' "$work/log" || { cat "$work/log" >&2 && exit 1; }
    port=$((port + 1))
done
"$PREFIX/bin/reco" load --redis-host 127.0.0.1 --redis-port "$port" \
    --dir "$PREFIX/share/reco/samples" --date 20260101
top=$("${server%-server}-cli" -h 127.0.0.1 -p "$port" RECO.TOPN item:similar:swing:101 1)
check "the installed client, module and config serve a Top-N" [ "$top" = 201 ]

installer --uninstall
check "uninstalling leaves no file" [ -z "$(find "$PREFIX" -type f)" ]

installer
echo 'reco.keep-versions 5' >>"$config"
installer
check "reinstalling keeps an edited config" grep -qx 'reco.keep-versions 5' "$config"
installer --uninstall
check "uninstalling keeps an edited config" [ "$(find "$PREFIX" -type f)" = "$config" ]

DESTDIR=$work/stage scripts/install.sh >/dev/null
check "DESTDIR stays out of the config" \
    grep -qxF "loadmodule \"$PREFIX/lib/reco/libreco.so\"" "$work/stage$config"
check "a relative PREFIX is refused" refuses DESTDIR="$work/" PREFIX=relative scripts/install.sh
