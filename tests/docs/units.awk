# Writes one page's blocks of `language` to files whose names begin with `stem`. code.sh has the rules.

BEGIN { extension = language == "cuda" ? "cu" : language }

# So that a compiler's messages point into the page.
function copy(from, to, file,    i) {
    if (language != "yaml")
        printf "#line %d \"%s\"\n", fence + from, FILENAME >file
    for (i = from; i <= to; i++)
        print lines[i] >file
}

function has(pattern,    i) {
    for (i = 1; i <= count; i++)
        if (lines[i] ~ pattern)
            return 1
    return 0
}

function end_of_definitions(    i, last, in_function) {
    for (i = 1; i <= count; i++) {
        if (lines[i] == "{")
            in_function = 1
        else if (in_function && lines[i] == "}") {
            in_function = 0
            last = i
        } else if (lines[i] ~ /^#include/)
            last = i
    }
    return last + 0
}

function add_fragment(    file, last) {
    file = stem "." extension
    if (!fragments++)
        printf "#include \"%s\"\n#include \"%s\"\n", common, prelude >file
    last = end_of_definitions()
    copy(1, last, file)
    printf "int fragment_%d(void)\n{\n", fence >file
    copy(last + 1, count, file)
    print "return 0;\n}" >file
}

function is_left_out() {
    if (language == "yaml")
        return has("^covey_[a-z_]*_version:")
    return ENVIRON["WITHOUT_CUDA"] && has("^#include <(covey/)?(cuda|cublas|cusolver|nccl)")
}

function add_block() {
    if (language == "yaml" || has("^int main\\("))
        copy(1, count, stem "-line-" fence "." extension)
    else
        add_fragment()
}

function looks_like_code() {
    return has("^#include") || has("covey_[a-z_]+\\(.*[;,]$") || has("^[a-z_]+: *([{].*)?$")
}

function refuse(line, reason) {
    printf "%s:%d: %s\n", FILENAME, line, reason
    failed = 1
}

fence && /^ *```/ {
    if (label == language && !is_left_out())
        add_block()
    if (label !~ /^(c|cpp|cuda|yaml|c starpu)$/ && looks_like_code())
        refuse(fence, "this looks like code or a config: fence it as c, cpp, cuda or yaml")
    fence = 0
    next
}

fence {
    lines[++count] = substr($0, indent)
    next
}

/^ *```/ {
    fence = FNR
    count = 0
    indent = index($0, "`")
    label = substr($0, indent + 3)
    if (label !~ /^(c|cpp|cuda|yaml|c starpu|sh|cmake|json|dot|text|console|)$/)
        refuse(fence, "\"" label "\" is none of the languages that tests/docs/units.awk knows")
    next
}

/```|^ *~~~|<pre|^(    |\t).*\);$/ { refuse(FNR, "put code between lines that begin with three backquotes") }

END {
    if (fence)
        refuse(fence, "the block is never closed")
    exit failed
}
