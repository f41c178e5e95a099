#!/bin/sh
# covey-gemm reads and writes files, and leaves no output when anything is wrong with them.
. "$(dirname "$0")/common.sh"

market a.mtx "array real general" "3 2" 1 2 3 4 5 6
market b.mtx "coordinate integer general" "2 3 4" "1 1 1" "2 2 2" "1 3 -1" "2 3 1"
gzip b.mtx
product="1 2 3 8 10 12 3 3 3"

verified 0 covey-gemm --a a.mtx --b b.mtx.gz --out c.npy
expect_values c.npy 8 "$product"
expect_near frobenius "sqrt(349)" 1e-15
verified 4 covey-gemm --a a.mtx --b b.mtx.gz --out c4.npy --tile 1 --repeat 2
cmp c.npy c4.npy
verified 3 covey-gemm --a a.mtx --b b.mtx.gz --out c3.npy --tile 2 --layout rank0 --precision single
expect_values c3.npy 4 "$product"

# The output may replace an input, here through a link.
ln -s c3.npy link.npy
verified 2 covey-gemm --a c3.npy --b a.mtx --out link.npy --tile 2
expect_values c3.npy 8 "26 31 36 62 76 90"

# Pipes are written as they are.
mkfifo result trace
timeout 60 cat result >piped.npy &
timeout 60 cat trace >piped.json &
verified 2 covey-gemm --a a.mtx --b b.mtx.gz --out result --trace trace
wait
cmp c.npy piped.npy
[ "$(tail -n 1 piped.json)" = "]}" ] || fail "the trace is not whole"

# A result larger than one write is the same from any number of ranks, and reads back.
verified 1 covey-gemm --m 1100 --n 1003 --k 1 --out one.npy --tile 600
verified 4 covey-gemm --m 1100 --n 1003 --k 1 --out four.npy --tile 600
norm=$(field frobenius)
cmp one.npy four.npy
market identity.mtx "coordinate pattern general" "1003 1003 1003"
seq 1003 | sed 's/.*/& &/' >>identity.mtx
verified 3 covey-gemm --a one.npy --b identity.mtx --out three.npy --cold
expect_near frobenius "$norm" 1e-15
cmp one.npy three.npy

head -c -1 a.mtx >open.mtx
verified 2 covey-gemm --a open.mtx --b b.mtx.gz --out open.npy
cmp c.npy open.npy
[ "$(grep -c '^warning: open.mtx .* truncated' "$err")" = 1 ] || fail "not exactly one warning"

market short.mtx "coordinate real general" "3 3 2" "1 1 1"
market huge.mtx "coordinate real general" "2000000000 2000000000 1" "1 1 1"
market large.mtx "array real general" "1 1" 1e30
head -c 150 c.npy >short.npy

refused 2 "a.mtx (3 x 2) by a.mtx (3 x 2)" 3 covey-gemm --a a.mtx --b a.mtx --out new.npy
refused 2 "short.mtx:3: truncated" 2 covey-gemm --a c.npy --b short.mtx --out c.npy
refused 2 "short.mtx:3: truncated" 3 covey-gemm --a short.mtx --b c.npy --layout rank0
refused 2 "short.npy: truncated" 2 covey-gemm --a short.npy --b c.npy --out new.npy
refused 2 "absent.mtx: No such file" 2 covey-gemm --a a.mtx --b absent.mtx
refused 2 "huge.mtx (2000000000 x 2000000000) needs" 2 covey-gemm --a huge.mtx --b huge.mtx
refused 2 "--trace would overwrite" 0 covey-gemm --a c.npy --b c.npy --trace ./c.npy
refused 2 "cannot write absent/c.npy" 2 covey-gemm --n 8 --out absent/c.npy
refused 2 "which c.MTX would misname" 2 covey-gemm --n 8 --out c.MTX
refused 2 "which l.npy.gz would misname" 0 covey-cholesky --n 8 --out l.npy.gz
refused 2 "cannot write .: Is a directory" 0 covey-gemm --n 8 --out .

refused 1 overflowed 2 covey-gemm --a large.mtx --b large.mtx --precision single --out c.npy --json
expect verified false
expect frobenius null

# Rank 1 finds another file under the same name, so only it meets the error.
mkdir elsewhere
cp short.mtx elsewhere/c.npy
set -- "$bin/covey-gemm" --a c.npy --b c.npy --tile 1
status=0
"$mpiexec" -n 1 "$@" : -n 1 -wdir "$PWD/elsewhere" "$@" >"$out" 2>"$err" || status=$?
[ $status = 2 ] || fail "exit status $status"
[ "$(grep -c '^covey-gemm: c.npy:3: truncated' "$err")" = 1 ] || fail "not exactly one error"
