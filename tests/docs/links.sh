#!/bin/sh
# Each relative link in README.md and docs/*.md leads to a file, and to a heading if it names one.
# Usage: links.sh PROJECT_ROOT
set -eu
cd "$1"

# The page with its blocks of code blanked, so that the lines keep their numbers.
prose() {
    awk '/^ *```/ { fenced = !fenced } { print fenced ? "" : $0 }' "$1"
}

# As GitHub makes them: lower case, no punctuation, hyphens for spaces, and a number on a repeat.
anchors() {
    prose "$1" | sed -n 's/\]([^)]*)//g; s/^##* //p' | tr '[:upper:] ' '[:lower:]-' |
        tr -cd 'a-z0-9_\n-' | awk '{ repeat = seen[$0]++; print repeat ? $0 "-" repeat : $0 }'
}

# Prints "LINE TARGET" for each link and picture.
links() {
    # shellcheck disable=SC2016 # Markdown's backquotes.
    prose "$1" | sed 's/`[^`]*`//g' | grep -noE '\]\([^) ]+|(src|href)="[^"]+' |
        sed -E 's/:(\]\(|[a-z]+=")/ /' | grep -vE '^[0-9]+ [a-z]+:'
}

check_page() {
    links "$1" | while read -r line target; do
        file=$(dirname "$1")/${target%%#*}
        case $target in '#'*) file=$1 ;; esac
        if [ ! -e "$file" ]; then
            echo "$1:$line: there is no file $file"
            continue
        fi
        case $file:$target in *.md:*'#'*)
            anchors "$file" | grep -qxF -- "${target#*#}" || echo "$1:$line: there is no heading $target"
            ;;
        esac
    done
}

broken=$(for page in README.md docs/*.md; do check_page "$page"; done)
printf '%s\n' "$broken"
[ -z "$broken" ]
