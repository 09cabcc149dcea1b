#!/usr/bin/env bash
set -euo pipefail

usage() {
    cat <<'END'
Usage: ./run_experiments.sh [--data=DIR] [--vectors=FILE] [--epochs=N] EXPERIMENT...

  example      predict and audit the files in examples/; needs no data
  bless        the first paper's model on BLESS: download, train, evaluate, export
  papers       Tables 1-3 of both papers; its parts are sheng, baselines and eoann
  full         both papers' models to early stopping, three runs each, with other readings
  grid         the grid searches that chose both papers' defaults
  transformer  the default model on every benchmark of pairs, on both tracks, with ablations
  best         RoBERTa as `cross_encoder`, alone and joined with `transformer`
  speed        time taxorel beside its peers, which it installs unless $PEER_PYTHON has them
  curation     the jobs on taxonomies; its parts are audit, place, rank, map and build
  pretrain     make the shipped models again, in checkpoints/pretrained

`curation` and `pretrain` need --data: their converted taxonomies are not published.

  --data     a folder that has the data, laid out as docs/experiments.md says; without it,
             the public data is downloaded into data/downloads
  --vectors  300-d word vectors (default: those of spaCy's en_core_web_lg, or $SPACY_PIPELINE)
  --epochs   replaces the caps on epochs that docs/results.md and docs/papers.md state

Prepared data goes to data/ and results to checkpoints/. A step whose result is there is skipped,
whatever the flags now say: delete a result to make it again.
END
}

fail() {
    echo "run_experiments.sh: $*" >&2
    exit 2
}

absolute() { case $1 in /*) echo "$1" ;; *) echo "$PWD/$1" ;; esac }

downloads=data/downloads
data=$downloads vectors=data/vectors.bin pipeline=${SPACY_PIPELINE:-} epochs='' experiments=()
for argument; do
    case $argument in
        --data=*)
            data=$(absolute "${argument#*=}")
            [ -d "$data" ] || fail "$data: no such folder" ;;
        --vectors=*)
            vectors=$(absolute "${argument#*=}")
            [ -f "$vectors" ] || fail "$vectors: no such file of vectors" ;;
        --epochs=*) epochs=${argument#*=} ;;
        -h | --help) usage && exit ;;
        *) experiments+=("$argument") ;;
    esac
done
[ ${#experiments[@]} -gt 0 ] || { usage >&2 && exit 2; }
cd "$(dirname "$0")"
export PATH=$PWD/.venv/bin:$PATH

# need PATH...: download each into the data folder. A folder of the user's own is only read.
need() {
    if [ "$data" = $downloads ]; then
        python data_prep/download.py --output=$downloads "$@"
    else
        need_given "$@"
    fi
}

# need_given PATH...: stop unless each is in the data folder.
need_given() {
    local path
    for path; do
        [ -e "$data/$path" ] ||
            fail "$data/$path is missing. Pass --data=DIR as docs/experiments.md describes"
    done
}

# step RESULT COMMAND...: results are renamed into place when whole, so one that exists is finished.
step() {
    local result=$1
    shift
    if [ -e "$result" ]; then
        echo "== $result is done" >&2
    else
        echo "== $result" >&2
        "$@"
    fi
}

# prepare NAME SCRIPT FLAG...
prepare() { step "data/$1" python "data_prep/$2.py" --output="data/$1" "${@:3}"; }

# Sets $pipeline to spaCy's en_core_web_lg: the installed package, or else a download.
find_pipeline() {
    [ -z "$pipeline" ] || return 0
    pipeline=en_core_web_lg
    python -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$pipeline'))" && return
    python data_prep/download.py --output=$downloads $pipeline
    pipeline=$downloads/$pipeline
}

word_vectors() {
    [ -e "$vectors" ] || find_pipeline
    step "$vectors" python data_prep/extract_spacy_vectors.py --pipeline="$pipeline" --output="$vectors"
}

# measure RESULT CHECKPOINT PAIRS FLAG...
measure() { step "$1" taxorel evaluate --output="$1" --checkpoint="$2" --pairs="$3" "${@:4}"; }

# run NAME SPLITS FLAG...: train checkpoints/NAME on a folder of splits, and test it as NAME.json.
run() {
    local checkpoint=checkpoints/$1 splits=$2
    shift 2
    [ -e "$checkpoint.json" ] || step "$checkpoint" taxorel train --checkpoint="$checkpoint" \
        --train="$splits/train.tsv" --val="$splits/val.tsv" "$@" ${epochs:+--epochs="$epochs"}
    measure "$checkpoint.json" "$checkpoint" "$splits/test.tsv"
}

# run_on_words NAME SPLITS FLAG...: the test words keep their vectors; their labels are not read.
run_on_words() { run "$1" "$2" --vectors="$vectors" --vocabulary_from="$2/test.tsv" "${@:3}"; }

prepare_bless() {
    [ -e data/bless ] || need sources/bless-original.txt
    prepare bless prepare_bless --source="$data/sources/bless-original.txt"
}

prepare_first_paper() {
    prepare_bless
    [ -e data/concept_graph ] || need sources/hearst_counts.txt.gz
    prepare concept_graph prepare_concept_graph --hyponym_first --size=8000 \
        --source="$data/sources/hearst_counts.txt.gz"
    prepare animal prepare_wordnet_domain --domain=animal
    prepare plant prepare_wordnet_domain --domain=plant
}

experiment_example() {
    taxorel predict --pairs=examples/pairs.tsv | cut -f1-4
    taxorel audit examples/taxonomy.tsv --output=checkpoints/example.html
    echo "The audit of examples/taxonomy.tsv is in checkpoints/example.html"
}

for part in benchmarks/experiments/*.sh; do source "$part"; done

extras=(plain)
for experiment in "${experiments[@]}"; do
    declare -F -- "experiment_$experiment" >/dev/null ||
        fail "unknown experiment or flag '$experiment'; see --help"
    case $experiment in
        example) ;;
        papers | baselines) extras+=(train research wikipedia) ;;
        *) extras+=(train research) ;;
    esac
done
.ci/install "${extras[@]}"
for experiment in "${experiments[@]}"; do
    "experiment_$experiment"
done
