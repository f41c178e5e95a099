#!/bin/sh
# Graphviz finds in a task graph the edges of graph_program.c, and draws its names as they are.
. "$(dirname "$0")/../apps/common.sh"
command -v gvpr >/dev/null || exit 77

succeeds 3 test-trace-graph trace.graph=graph.dot
[ "$(head -n 1 graph.dot)" = "// covey_graph_version 1" ] || fail "no version"

gvpr 'E { printf("%s>%s\n", tail.label, head.label) }' graph.dot >edges
grep -v work edges | LC_ALL=C sort >"$out"
diff - "$out" <<'END' || fail "wrong edges"
make\nrank 0>join\nrank 0
make\nrank 0>read\nrank 0
make\nrank 0>turn\nrank 1
read\nrank 0>join\nrank 0
turn\nrank 1>join\nrank 0
END

# Eight unbroken chains of work, wherever it ran, which each end in a last task.
gvpr 'N [label == "work*" || label == "last*"] { printf("%s %d %d\n", substr(label, 0, 4), indegree, outdegree) }' \
    graph.dot | sort | uniq -c | sed 's/^ *//; s/^[0-9]* work 1 1/middle/' >"$out"
diff - "$out" <<'END' || fail "broken chains"
8 last 1 0
8 work 0 1
middle
END
grep -q '^work.*, for 0>' edges || fail "no task migrated"

dot -Tjson graph.dot >drawn.json 2>"$err"
[ ! -s "$err" ] || fail "dot complains"
while read -r text; do
    grep -qF "\"text\": \"$text\"" drawn.json || fail "$text is not drawn"
done <<'END'
\"] 1 -> 2 [\"
\\N\\n\\
<b>&lt;&amp;
\\x01\\x0a\\x7f
END
LC_ALL=C grep -qE '"text": "(ä){200}\.\.\."' drawn.json || fail "the long name is not cut"
