#!/bin/sh
# covey-report's command line: where the page goes, users' names, and the traces that it refuses.
# The argument is a sample trace.
. "$(dirname "$0")/../apps/common.sh"
cp "$3" run.json

succeeds 0 covey-report run.json
grep -qx "Wrote run.html" "$out" || fail "the page is not named"
grep -qx "Tasks had to run one after another" "$out" || fail "no finding"
! grep -qE '(https?:|src=|@import)' run.html || fail "the page refers to another file"
cp run.html first.html
succeeds 0 covey-report run.json --json
expect tasks 2
expect tasks_migrated 1
expect bytes_sent 64
expect_near critical_path_seconds 700.5e-6 1e-6

# same_page FILTER...: the trace gives the same page after passing through the filter.
same_page() {
    "$@" <"$sample" >run.json
    succeeds 0 covey-report run.json --out other.html
    cmp first.html other.html || fail "another page after $*"
}
sample=$3
same_page gzip
same_page sed '1s/^/\xef\xbb\xbf/; s/$/ \r\n/'
same_page sed '2s/^/{"ph":"X","cat":"new"},\n/; s/"ts"/"new":[1],"ts"/'
same_page tr -d '\n'
same_page sed 's/[{,]/&\n  /g'
# An event that is longer than the reader's first look at it.
same_page sed "8s/\"ts\"/\"new\":\"$(printf 'é%.0s' $(seq 9000))\",&/"

gzip <run.json >packed.json.gz
succeeds 0 covey-report packed.json.gz
[ -s packed.html ] || fail "no packed.html"
succeeds 0 covey-report run.json --out /dev/stdout
cmp first.html "$out" || fail "more than the page on standard output"

sed 's|"sum"|"</script><!--<b>\\u001b"|; s|"host":"b"|"host":"</SCRIPT>"|' run.json >names.json
succeeds 0 covey-report names.json
[ "$(grep -oiE '</script|<!--|<b>' names.html | xargs)" = '</script </script' ] || fail "a name became markup"
grep -qF '\u003c/script>\u003c!--\u003cb>' names.html || fail "a name is lost"

echo mine >run.html
refused 2 "run.html exists and is not a report" 0 covey-report run.json
refused 2 "would overwrite the trace" 0 covey-report run.json --out ./run.json
refused 2 "cannot write missing/a.html" 0 covey-report run.json --out missing/a.html
refused 2 "with --json" 0 covey-report run.json --json --out /dev/stdout
refused 2 "name the page with --out" 0 covey-report /dev/stdin
refused 2 "give one trace" 0 covey-report
refused 2 "give one trace" 0 covey-report run.json run.json
refused 2 "missing.json: No such file" 0 covey-report missing.json
refused 2 "first.html:1: not a trace from" 0 covey-report first.html --out other.html

# refused_after WORDS FILTER...: an earlier page stays as it was.
refused_after() {
    reason=$1
    shift
    "$@" <run.json >bad.json
    refused 2 "$reason" 0 covey-report bad.json --out first.html
}
refused_after "the file is empty" true
refused_after "bad.json:1: truncated" head -c 30
refused_after "bad.json:3: truncated" head -c 300
refused_after "bad.json:10: truncated" head -n 9
refused_after "truncated" sh -c 'gzip | head -c 300'
refused_after "has version 2, and this program reads version 1" sed '1s/:1,.*/:2}/'
refused_after "not a trace from" sed '1s/"covey_trace_version":1,//'
refused_after "bad.json:20: text after the end" sed "\$r run.json"
refused_after "from 1 to 65536" sed '1s/"ranks":2/"ranks":65537/'
refused_after "lacks rank 2" sed '1s/"ranks":2/"ranks":3/'
refused_after "bad.json:7: damaged" sed '7s/"ts":/"ts"/'
refused_after "bad.json:19: damaged" sed '18s/$/,/'
refused_after 'bad.json:2: the event'\''s "cpu_workers"' sed '2s/"cpu_workers":1/"cpu_workers":0/'
refused_after 'bad.json:8: the event'\''s "dur"' sed '8s/200.5/-1/'
refused_after '"tid" is missing or wrong' sed '8s/"tid":2/"tid":9/'
refused_after '"pid" is missing or wrong' sed '8s/"pid":0/"pid":1/'
refused_after '"home" is missing or wrong' sed 's/"home":0/"home":2/'
refused_after "two spans have the id 4" sed 's/"id":5/"id":4/'
refused_after "in a cycle" sed 's/"after":\[\]/"after":[5]/'
