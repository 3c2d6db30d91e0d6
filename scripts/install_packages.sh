#!/usr/bin/env bash
# Installs the named Debian packages, if any are named.
set -euo pipefail
[ $# -gt 0 ] || exit 0
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
