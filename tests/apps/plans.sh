#!/bin/sh
# From a profile to a planned run, on CPUs. Its argument is the folder with the sample files.
. "$(dirname "$0")/common.sh"
samples=$3
export COVEY_CUDA_DEVICES=none COVEY_CPU_WORKERS=1

succeeds 2 covey-plan --out sample.yaml "$samples/profile.yaml" --json
[ "$(wc -l <"$out")" = 1 ] || fail "not one line"
expect_near predicted_seconds 0.000122 1e-6
cmp sample.yaml "$samples/plan.yaml" || fail "not the sample's plan"
succeeds 0 covey-plan "$samples/profile.yaml" --devices card=1
grep -q "^ *1  thread  thread     0  GPU 0: Big Card$" "$out" || fail "no row for segment 1"
refused 2 "at least one profile" 2 covey-plan
refused 2 "it has no covey_profile_version" 0 covey-plan sample.yaml --out new.yaml

verified 0 covey-sssp --kronecker 8 --segments 4 --profile one.yaml --save-graph g.txt
verified 2 covey-sssp --kronecker 8 --segments 4 --profile two.yaml --repeat 2
succeeds 0 covey-sssp --kronecker 8 --segments 2 --profile coarse.yaml
grep -qE '^ *cpu_us: \[([0-9.]*[1-9][0-9.]*(, |\])){4}' two.yaml || fail "a segment is not timed"
refused 2 "coarse.yaml has 2 segments, but one.yaml has 4" 0 covey-plan one.yaml coarse.yaml
refused 2 "would overwrite the profile" 0 covey-plan one.yaml --out ./one.yaml

# Wide depths come home only from a deep search: a vertex has 5.125 bytes, or then 9.125.
seq 319 | awk '{ print $1, $1 + 1 }' >path.txt
for source_and_bytes in 300:1640 1:2920; do
    succeeds 0 covey-bfs --graph path.txt --source "${source_and_bytes%:*}" --segments 1 --profile p.yaml
    grep -q "^result_bytes: \[${source_and_bytes#*:}\]" p.yaml || fail "$(grep result_bytes p.yaml)"
done

# The network comes from the second profile, whose graph has the same fingerprint on two ranks.
succeeds 0 covey-plan one.yaml two.yaml --ranks 3 --out plan.yaml

# Whatever the timings were, all segments now go to rank 2. It alone runs steps as well as joins.
sed -i 's/{rank: ., push/{rank: 2, push/' plan.yaml
verified 3 covey-sssp --kronecker 8 --segments 4 --plan plan.yaml
expect segments 4
expect_that predicted_seconds "x > 0"
field tasks_by_rank | tr -d '[],' | awk '{ exit !($1 == $2 && $3 == 5 * $1) }' ||
    fail "the steps did not run on rank 2"
refused 2 "--layout contradicts plan.yaml" 3 covey-sssp --kronecker 8 --plan plan.yaml --layout cyclic
refused 2 "rank count of 3, but this run's is 2" 2 covey-sssp --kronecker 8 --plan plan.yaml

# The same edges, backwards and each turned round, are the same graph. Another weight is not.
succeeds 0 covey-plan one.yaml --out plan.yaml
grep '^[0-9]' g.txt | tac | awk '{ print $2, $1, $3 }' >turned.txt
succeeds 0 covey-sssp --graph g.txt --undirected --profile file.yaml
succeeds 0 covey-plan file.yaml --out file-plan.yaml
verified 0 covey-sssp --graph turned.txt --undirected --plan file-plan.yaml --layout rank0
refused 2 "another graph" 0 covey-sssp --graph turned.txt --plan file-plan.yaml
sed -i '1s/[^ ]*$/2.5/' turned.txt
refused 2 "another graph" 0 covey-sssp --graph turned.txt --undirected --plan file-plan.yaml

# A small graph gets fewer segments than it is asked to.
succeeds 0 covey-bfs --kronecker 5 --segments 16 --profile few.yaml
succeeds 0 covey-plan few.yaml --out few-plan.yaml
sed -i 's/: ["a-z][^,}]*/\U&/g; s/$/\r/' few-plan.yaml
verified 0 covey-bfs --kronecker 5 --segments 16 --plan few-plan.yaml

set -- --kronecker 8 --plan plan.yaml
refused 2 "algorithm sssp, but this run is for bfs" 0 covey-bfs "$@"
refused 2 "has 4 segments, but this run has 5" 0 covey-sssp "$@" --segments 5
refused 2 "count of cores" 0 covey-sssp "$@" --set cpu.workers=2 --set cpu.bind=false
refused 2 "--out would overwrite plan.yaml" 0 covey-sssp "$@" --out plan.yaml
refused 2 "--profile would overwrite g.txt" 0 covey-bfs --graph g.txt --profile g.txt
refused 2 "cannot write absent/p.yaml" 2 covey-bfs --graph g.txt --profile absent/p.yaml
sed -i 's/name: "[^"]*"/name: Abacus/' plan.yaml
refused 2 "it has 'Abacus' on rank 0" 0 covey-sssp "$@"
