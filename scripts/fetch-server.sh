#!/bin/sh
# fetch-server.sh PACKAGE MAJOR: gets that server from conda-forge, once, and prints its binary's path.
set -eu

package=$1 major=$2
prefix=$PWD/target/servers/$package-$major
server=$prefix/bin/$package

fail() {
    echo "$*" >&2
    exit 1
}

if [ ! -x "$server" ]; then
    command -v micromamba >/dev/null ||
        fail "Getting $package $major needs micromamba on PATH. Install it, or test on a server of your own:
  make test REDIS_SERVER=/path/to/$package"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "$package>=$major,<$((major + 1))" >&2
fi

# As in "Valkey server v=9.1.0 ...".
version=$("$server" --version)
echo "$version" | grep -qi "^${package%-server} server v=$major\." ||
    fail "$server is not $package $major: it says \"$version\". Remove $prefix and try again."
echo "$version" >&2
echo "$server"
