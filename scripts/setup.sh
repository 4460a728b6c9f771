#!/bin/sh
# setup.sh libclang|redis-server|chromium|php|node|valgrind|mawk: installs it with the system's package manager, if it is missing.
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

case $1 in
libclang)
    has_libclang && exit
    apt=libclang-dev dnf=clang-devel brew=llvm
    ;;
redis-server)
    { [ -n "${REDIS_SERVER:-}" ] || has redis-server; } && exit
    apt=redis-server dnf=redis brew=redis
    ;;
chromium)
    has "${CHROMIUM:-chromium}" && exit
    apt=chromium dnf=chromium brew=chromium
    ;;
php)
    php --ri redis >/dev/null 2>&1 && exit
    apt='php-cli php-redis' dnf='php-cli php-pecl-redis' brew=
    set -- 'PHP with phpredis'
    ;;
node)
    has npm && exit
    apt=npm dnf=npm brew=node
    ;;
valgrind)
    has valgrind && exit
    apt=valgrind dnf=valgrind brew=
    ;;
mawk)
    has mawk && exit
    apt=mawk dnf=mawk brew=mawk
    ;;
esac

echo "Reco needs $1."
# shellcheck disable=SC2086 # one word for each package
if has apt-get; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $apt
elif has dnf; then
    as_root dnf install -y $dnf
elif has brew && [ -n "$brew" ]; then
    run brew install "$brew"
else
    echo "Found no apt-get, dnf or brew that has it. Install $1, then run make again." >&2
    exit 1
fi
