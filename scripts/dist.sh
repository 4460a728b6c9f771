#!/bin/sh
# dist.sh CARGO_DEB: packs the release build as a tarball and a Debian package, in target/dist.
set -eu
umask 022

version=$(target/release/reco --version | cut -d ' ' -f 2)
name=reco-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
maintainer=${MAINTAINER:-$(git log -1 --format='%an <%ae>')}
stage=target/stage
rm -rf target/dist "$stage"
mkdir -p target/dist "$stage/$name"

cp -RL target/release/libreco.so target/release/reco scripts/install.sh \
    README*.md CHANGELOG.md LICENSE-* docs monitoring samples "$stage/$name"
tar -cf - --exclude node_modules --exclude __pycache__ --exclude '.*_cache' examples | tar -xf - -C "$stage/$name"
sed -e 's|^loadmodule .*|loadmodule ./libreco.so|' -e "s|the repository's root|this directory|" \
    redis.conf >"$stage/$name/redis.conf"
tar -czf "target/dist/$name.tar.gz" --owner=0 --group=0 -C "$stage" "$name"
echo "target/dist/$name.tar.gz"

# Cargo.toml lists the package's files from this tree, so every way to install gives one layout.
DESTDIR=$stage/deb PREFIX=/usr SYSCONFDIR=/etc "$stage/$name/install.sh" >/dev/null
# Symbols stay, since the server's crash report names functions by them.
"$1" --package reco --no-build --no-strip --compress-type gz --maintainer "$maintainer" --output target/dist/
