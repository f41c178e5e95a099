#!/bin/sh
# The command lines of covey-bfs and covey-sssp.
. "$(dirname "$0")/common.sh"
export COVEY_CUDA_DEVICES=none

# expect_lines FILE LINES...
expect_lines() {
    name=$1
    shift
    [ "$(cat "$name")" = "$(printf '%s\n' "$@")" ] || fail "$name holds $(cat "$name")"
}

big=18446744073709551615
printf '%s\n' from,to,cost 7,20,5 7,300,1 300,20,1.5 "20,$big,0" 20,20,9 7,20,4 9,7,1 >roads.csv
verified 2 covey-bfs --graph roads.csv --source 7 --out tree.tsv
expect vertices 5
expect edges 7
expect reached 4
expect_lines tree.tsv 'vertex	depth	parent' '7	0	7' '20	1	7' '300	1	7' "$big	2	20"
verified 3 covey-sssp --graph roads.csv --source 7 --out distances.csv
expect distance_sum 6.0
expect_lines distances.csv vertex,distance 7,0 20,2.5 300,1 "$big,2.5"
verified 0 covey-sssp --graph roads.csv --source $big --undirected
expect max_distance 3.5

# A source without an edge lies in no segment.
market lonely.mtx "coordinate pattern general" "100 100 1" "1 2"
for app in bfs sssp; do
    verified 2 covey-$app --graph lonely.mtx --source 90
    expect reached 1
    expect teps 0.0
done

# Whole distances are exact beyond a float's digits.
printf '%s\n' 'p sp 3 2' 'a 1 2 1000000000000001' 'a 2 3 2' >long.gr
verified 0 covey-sssp --graph long.gr --source 1
expect distance_sum 2000000000000004

# The graph, and so the result, depends on neither the ranks nor the way they exchange.
for app in bfs sssp; do
    verified 0 covey-$app --kronecker 10 --repeat 2
    expect_that teps "x > 0"
    source=$(field sources | tr -d '"' | cut -d ' ' -f 1)
    verified 0 covey-$app --kronecker 10 --source "$source" --segments 1
    sum=$(field distance_sum)
    verified 5 covey-$app --kronecker 10 --source "$source" --exchange butterfly
    expect distance_sum "$sum"
    verified 2 covey-$app --kronecker 10 --source "$source" --order low-degree-first
    expect distance_sum "$sum"
    verified 2 covey-$app --kronecker 10 --source "$source" --layout rank0 --segments 8
    expect distance_sum "$sum"
done

refused 2 "--graph" 0 covey-bfs
refused 2 "8" 2 covey-bfs --graph roads.csv --source 8
refused 2 "absent/all.txt" 0 covey-sssp --graph roads.csv --out absent/all.txt
refused 2 "butterfly" 0 covey-bfs --kronecker 4 --exchange ring

# No output replaces an input or another output.
echo 'cpu: {workers: 1}' >job.yaml
set -- 0 covey-bfs --graph roads.csv --config job.yaml
for flag in out save-graph profile trace; do
    refused 2 "--$flag would overwrite" "$@" --$flag ./roads.csv
    refused 2 "--$flag would overwrite" "$@" --$flag job.yaml
done
refused 2 "--trace would overwrite" "$@" --out new.txt --trace ./new.txt
refused 2 "is not a trace" "$@" --set trace.file=roads.csv
refused 2 "the report goes there" "$@" --out /dev/stdout --json
succeeds "$@" --out /dev/stdout
[ "$(head -n 1 "$out")" = "vertex depth parent" ] || fail "the result is not on standard output"
grep -q verified "$out" || fail "no report after the result"
attempt "$@" --out new.txt --set trace.file=new.txt
[ $status = 2 ] || fail "the trace replaced the result"

printf '%s\n' '# Undirected graph: friends' '1 2' >snap.txt
succeeds 0 covey-bfs --graph snap.txt
grep -q "without --undirected" "$err" || fail "no warning"
