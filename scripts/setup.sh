#!/bin/sh
# Installs what building and running Reco need and this machine lacks: libclang and redis-server.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

has_libclang() {
    [ -n "${LIBCLANG_PATH:-}" ] && return
    for library in /usr/lib/llvm-*/lib/libclang.so* /usr/lib*/libclang.so* \
        /Library/Developer/CommandLineTools/usr/lib/libclang.dylib /opt/homebrew/opt/llvm/lib/libclang.dylib \
        /Applications/Xcode.app/Contents/Developer/Toolchains/*/usr/lib/libclang.dylib; do
        [ -e "$library" ] && return
    done
    return 1
}

run() {
    echo "+ $*"
    "$@"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then run "$@"; else run sudo "$@"; fi
}

# The missing packages, given their names for libclang and for the server.
missing() {
    has_libclang || printf '%s ' "$1"
    [ -n "${REDIS_SERVER:-}" ] || has redis-server || printf '%s ' "$2"
}

[ -n "$(missing a b)" ] || exit 0
echo "Reco needs: $(missing libclang redis-server)"
# shellcheck disable=SC2046 # one word for each package
if has apt-get; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $(missing libclang-dev redis-server)
elif has dnf; then
    as_root dnf install -y $(missing clang-devel redis)
elif has brew; then
    run brew install $(missing llvm redis)
else
    echo "Found none of apt-get, dnf and brew. Install them, then run make again." >&2
    exit 1
fi
