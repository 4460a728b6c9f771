#!/bin/sh
# Installs Reco under PREFIX, or with --uninstall removes it. DESTDIR and SYSCONFDIR are honoured.
# The files lie beside this script, as in the tarball, unless RECO_SOURCE and RECO_BUILT say otherwise.
set -eu
umask 022

fail() {
    echo "$*" >&2
    exit 1
}

source=${RECO_SOURCE:-$(dirname "$0")}
built=${RECO_BUILT:-$source}
prefix=${PREFIX:-/usr/local}
prefix=${prefix%/}
if [ "$prefix" = /usr ]; then etc=${SYSCONFDIR:-/etc}; else etc=${SYSCONFDIR:-$prefix/etc}; fi
for path in "$prefix" "$etc"; do
    case $path/ in /*) ;; *) fail "PREFIX and SYSCONFDIR must be absolute paths, and $path is not." ;; esac
done

root=${DESTDIR:-}$prefix
doc=$root/share/doc/reco
config=${DESTDIR:-}$etc/reco/reco.conf
# The config as it was installed, which tells whether the user has edited it since.
pristine=$doc/redis.conf

is_edited() { [ -e "$config" ] && ! cmp -s "$config" "$pristine"; }

load_line() { printf 'loadmodule "%s"\n' "$(printf %s "$prefix/lib/reco/libreco.so" | sed 's/["\\]/\\&/g')"; }

# The sample, without its paths into the checkout.
installed_config() {
    cat <<END
# A server with Reco. Start it with: redis-server $etc/reco/reco.conf
# For your own server and its replicas, copy the loadmodule line and the settings that you change.
# Do not include this file: after a CONFIG REWRITE the server would load the module twice, and fail.

bind 127.0.0.1

$(load_line)
END
    sed -e '1,/^loadmodule /d' -e 's|^reco\.data-dir .*|# reco.data-dir /srv/reco|' "$source/redis.conf"
}

# `install` replaces a file rather than writing into it, so a running server keeps its module intact.
put() {
    mode=$1 directory=$2
    shift 2
    mkdir -p "$directory"
    install -m "$mode" "$@" "$directory"
}

install_all() {
    # The server refuses a module that is not executable.
    put 755 "$root/lib/reco" "$built/libreco.so"
    put 755 "$root/bin" "$built/reco"
    put 644 "$root/share/reco/samples" "$source"/samples/*
    put 644 "$doc" "$source"/README*.md "$source"/CHANGELOG.md "$source"/LICENSE-*
    put 644 "$doc/docs" "$source"/docs/*.*
    put 644 "$doc/docs/commands" "$source"/docs/commands/*
    tar -cf - -C "$source" --exclude node_modules --exclude __pycache__ --exclude '.*_cache' examples |
        tar -xf - -C "$doc" --no-same-owner
    put 644 "$doc/monitoring" "$source"/monitoring/*
    if is_edited; then
        printf 'Kept your %s; the new sample is %s\n' "$config" "$pristine"
    else
        mkdir -p "${config%/*}"
        installed_config >"$config"
    fi
    installed_config >"$pristine"
    printf "Installed Reco in %s. Add this line to the server's configuration and restart it:\n" "$root"
    printf '  %s\nThe settings are explained in %s\n' "$(load_line)" "$config"
}

uninstall_all() {
    [ -e "$root/lib/reco/libreco.so" ] || fail "Reco is not installed in $root. Set PREFIX as it was for the install."
    if is_edited; then printf 'Kept your %s\n' "$config"; else rm -f "$config"; fi
    rm -f "$root/bin/reco" "$root/lib/reco/libreco.so"
    rm -rf "$doc" "$root/share/reco/samples"
    # These stay if they hold something of the user's.
    rmdir "$root/lib/reco" "$root/share/reco" "${config%/*}" 2>/dev/null || true
    printf 'Removed Reco from %s\n' "$root"
}

case $* in
'') install_all ;;
--uninstall) uninstall_all ;;
*) fail "usage: [PREFIX=/usr/local] [SYSCONFDIR=...] [DESTDIR=...] $0 [--uninstall]" ;;
esac
