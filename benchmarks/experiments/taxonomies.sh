# shellcheck shell=bash disable=SC2154
# The curator's jobs on real taxonomies. run_experiments.sh reads this file.

# report NAME BENCHMARK ARGUMENT...: show what a benchmark prints, and keep it.
report() {
    local file=checkpoints/curation/$1.txt
    step "$file" kept "$file" python "benchmarks/$2.py" "${@:3}"
    cat "$file"
}

# kept FILE COMMAND...
kept() {
    mkdir -p "$(dirname "$1")"
    "${@:2}" >"$1.draft"
    mv "$1.draft" "$1"
}

experiment_audit() {
    need_given history/test tasks
    report audit history_audit --history="$data/history/test" --planted="$data/tasks"
}

experiment_place() {
    need_given history/test tasks expansion languages
    local tasks
    for tasks in history/test tasks expansion languages; do
        report "place_${tasks%/*}" placement --tasks="$data/$tasks"
    done
}

experiment_rank() {
    need_given discovery
    local set
    for set in 1A.english 2A.medical 2B.music; do report "rank_$set" discovery "$data/discovery/$set"; done
}

experiment_map() {
    need_given mapping taxonomies
    report map mapping shop shop_de foods --data="$data"
}

experiment_build() {
    need_given induction
    report build induction --data="$data"
}

experiment_curation() {
    local job
    for job in audit place rank map build; do "experiment_$job"; done
}
