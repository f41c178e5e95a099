#!/bin/sh
# code.sh and links.sh catch each kind of mistake, planted in a small manual.
# Usage: mistakes.sh CONFIG_CHECKER C_COMPILER...
# shellcheck disable=SC2016 # Markdown's backquotes.
set -eu
here=$(dirname "$0")
config_checker=$1
shift
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir "$root/docs"
printf '%s\n' '# `Covey`: a title' '```sh' '# No heading' '```' >"$root/README.md"

page() {
    printf '%s\n' "$@" >"$root/docs/new.md"
}

# caught WORDS SCRIPT ARGUMENTS...
caught() {
    words=$1
    script=$2
    shift 2
    if sh "$here/$script" "$root" "$@" >"$root/log" 2>&1 || ! grep -q "$words" "$root/log"; then
        echo "$script did not say: $words"
        cat "$root/docs/new.md" "$root/log"
        exit 1
    fi
}

page '[a](../README.md#covey-a-title) [b](https://example.com/none) `[c](none)`' \
    '```c starpu' 'starpu_init(NULL);' '```' '```c' 'covey_close(runtime);' '```'
sh "$here/links.sh" "$root"
sh "$here/code.sh" "$root" c "$@"

page '```c' 'covey_close(runtime);' 'covey_shut(runtime);' '```'
caught 'docs/new.md:3:.*covey_shut' code.sh c "$@"
page '- In a list:' '  ```c' '  covey_close(kernel);' '  ```'
caught 'docs/new.md:3:' code.sh c "$@"
page '```c' 'int main(void)' '{' '    return covey_close(0);' '}' '```'
caught 'docs/new.md:4:.*covey_close' code.sh c "$@"
page '```c++' '```'
caught 'docs/new.md:1: .* none of the languages' code.sh c "$@"
page '```' 'covey_close(runtime);' '```'
caught 'looks like code' code.sh c "$@"
page '```text' 'cpu: {workers: 1}' '```'
caught 'looks like code' code.sh c "$@"
page '' '    covey_close(runtime);'
caught 'docs/new.md:2: put code between' code.sh c "$@"
page '```c'
caught 'never closed' code.sh c "$@"
page '```yaml' 'cpu: {wokers: 1}' '```'
caught 'cpu.wokers' code.sh yaml "$config_checker"
page '' '[a](../README.md) ![b](gone.png)'
caught 'docs/new.md:2: there is no file docs/gone.png' links.sh
page '[a](../README.md#no-heading)'
caught 'no heading' links.sh
page '# Here' '[a](#there)'
caught 'no heading #there' links.sh
