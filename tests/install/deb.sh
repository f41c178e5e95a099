#!/bin/sh
# CPack's .deb names what it needs, all of which is installed here, and its files work.
. "$(dirname "$0")/common.sh"

pack DEB
depends=$(dpkg-deb --field covey_*.deb Depends)
echo "$depends"
for package in 'lib(openmpi|mpich)-dev' 'libhwloc[0-9]' libyaml-0 'libjansson[0-9]' libopenblas; do
    echo "$depends" | grep -qE "(^|, )$package" || fail "it does not depend on $package"
done
dpkg-checkbuilddeps -I -d "$depends" /dev/null

dpkg-deb --extract covey_*.deb root
works_at "$scratch/root/usr"
