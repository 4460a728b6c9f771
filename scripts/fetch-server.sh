#!/bin/sh
# fetch-server.sh PACKAGE VERSION: gets that server from conda-forge, once, and prints its binary's path.
# VERSION is the start of one, such as 8 or 7.0.
set -eu

package=$1 series=$2
prefix=$PWD/target/servers/$package-$series
server=$prefix/bin/$package

fail() {
    echo "$*" >&2
    exit 1
}

if [ ! -x "$server" ]; then
    command -v micromamba >/dev/null ||
        fail "Getting $package $series needs micromamba on PATH. Install it, or test on a server of your own:
  make test REDIS_SERVER=/path/to/$package"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "$package=$series.*" >&2
fi

# As in "Valkey server v=9.1.0 ...".
version=$("$server" --version)
echo "$version" | grep -qi "^${package%-server} server v=$series\." ||
    fail "$server is not $package $series: it says \"$version\". Remove $prefix and try again."
echo "$version" >&2
echo "$server"
