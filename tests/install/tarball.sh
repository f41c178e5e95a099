#!/bin/sh
# CPack's tarball has one folder, which works wherever it is unpacked.
. "$(dirname "$0")/common.sh"

pack TGZ
mkdir unpacked
tar -xf covey-*.tar.gz -C unpacked
set -- "$scratch"/unpacked/*
[ $# = 1 ] || fail "the tarball has several entries at its top: $*"
works_at "$1"
