#!/bin/sh
# Every block of one language in README.md and docs/*.md passes a checker, such as a compiler.
# Usage: code.sh PROJECT_ROOT LANGUAGE CHECKER...    The checker is given one file at a time.
#
# To write code in a page, fence it as c, cpp, cuda or yaml.
#
# - A block that defines main is a whole program. It is compiled alone, exactly as it is.
# - Any other block is a fragment. A page's fragments of one language are compiled together, in
#   order, after preludes/common.h and, if there is one, preludes/PAGE.h (for docs/PAGE.md).
#   Declare there what they assume, such as `extern covey_array *x;`.
# - A fragment is definitions, then statements; either may be missing. The definitions end with the
#   last #include or function, whose braces must each stand alone at the start of a line. Later
#   fragments see them. The statements become the body of a function that returns int.
# - A c or cpp block that includes a header of CUDA's, or <covey/cublas.h>, is left out if
#   WITHOUT_CUDA is set.
# - A yaml block is a config file, unless it has the version key of another format, covey_*_version.
# - StarPU's code is fenced as "c starpu", and left out. Code under any other label is refused.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cd "$1"
language=$2
shift 2
units=$(mktemp -d)
trap 'rm -rf "$units"' EXIT

for page in README.md docs/*.md; do
    name=$(basename "$page" .md)
    prelude=$PWD/tests/docs/preludes/$name.h
    [ -f "$prelude" ] || prelude=/dev/null
    awk -v language="$language" -v stem="$units/$name" -v common="$here/preludes/common.h" \
        -v prelude="$prelude" -f "$here/units.awk" "$page"
done

status=0
count=0
for unit in "$units"/*; do
    [ -f "$unit" ] || continue
    count=$((count + 1))
    "$@" "$unit" || {
        echo "FAILED: ${unit##*/}. The head of tests/docs/code.sh says how a page's code is checked."
        status=1
    }
done
echo "Checked $count files of $language."
[ $count -gt 0 ] || exit 77
exit $status
