#!/usr/bin/env bash
set -euo pipefail
shopt -s extglob

usage() {
    cat <<'END'
Usage: ./run_experiments.sh [--data=DIR] [--vectors=FILE] [--epochs=N] EXPERIMENT...

  example      predict and audit the files in examples/; needs no data
  bless        the first paper's model on BLESS: prepare, train, evaluate, export
  papers       Tables 1-3 of both papers; its parts are sheng, baselines and eoann
  grid         the grid searches that chose both papers' defaults
  pretrain     make the shipped model again, as checkpoints/pretrained
  transformer  the default model on every benchmark, on both tracks, with ablations
  best         RoBERTa as `cross_encoder`, alone and joined with `transformer`
  speed        time taxorel beside its peers, which it installs unless $PEER_PYTHON has them

  --data     the public data, laid out as docs/experiments.md says (default: ../shared/data)
  --vectors  300-d word vectors (default: those of spaCy's en_core_web_lg, or $SPACY_PIPELINE)
  --epochs   replaces the caps on epochs that docs/results.md states

Prepared data goes to data/ and results to checkpoints/. A step whose result is there is skipped,
whatever the flags now say: delete a result to make it again.
END
}

fail() {
    echo "run_experiments.sh: $*" >&2
    exit 2
}

absolute() { case $1 in /*) echo "$1" ;; *) echo "$PWD/$1" ;; esac }

data=../shared/data vectors=data/vectors.bin epochs='' experiments=()
pipeline=${SPACY_PIPELINE:-en_core_web_lg}
for argument; do
    case $argument in
        --data=*) data=$(absolute "${argument#*=}") ;;
        --vectors=*)
            vectors=$(absolute "${argument#*=}")
            [ -f "$vectors" ] || fail "$vectors: no such file of vectors" ;;
        --epochs=*) epochs=${argument#*=} ;;
        -h | --help) usage && exit ;;
        example | bless | papers | sheng | baselines | eoann | grid | pretrain | transformer | best | speed)
            experiments+=("$argument") ;;
        *) fail "unknown experiment or flag '$argument'; see --help" ;;
    esac
done
[ ${#experiments[@]} -gt 0 ] || { usage >&2 && exit 2; }
cd "$(dirname "$0")"
export PATH=$PWD/.venv/bin:$PATH

# need PATH...: stop, and say where to get it, unless each is in the data folder.
need() {
    local path origin
    for path; do
        [ -e "$data/$path" ] && continue
        case $path in
            sources/bless*) origin="Houssam93/MultiTask-Learning-NLP, data/BLESS/ORIGINAL/BLESS.txt" ;;
            sources/hearst*) origin=facebookresearch/hypernymysuite ;;
            sources/enwiki*) origin="piskvorky/gensim, among its test data (any dump will do)" ;;
            sources/wn-data*) origin="omwn/omw-data, wns/fas" ;;
            pairs/cogalexv* | pairs/hyperlex*) origin="sid-unizar/LRC, datasets" ;;
            pairs/hypenet*) origin="vered1986/HypeNET, dataset" ;;
            discovery) origin="AyushMittal1109/Hypernym-Hyponym-Discovery" ;;
            *) origin="vered1986/LexNET, datasets" ;;
        esac
        fail "$data/$path is missing. Get it from github.com/$origin, or pass --data=DIR"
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

word_vectors() {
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

positive() { if [ "$1" = bless ]; then echo --positive=hyper; else echo --positive=is_a; fi; }

# first_paper SET SPLIT NAME FLAG...: a lexical split has half the pairs, so it gets more epochs.
first_paper() {
    local cap=5
    [ "$2" = random ] || cap=8
    run_on_words "$1/$2/$3" "data/$1/$2" --architecture="$3" "$(positive "$1")" --epochs=$cap "${@:4}"
}

experiment_example() {
    taxorel predict --pairs=examples/pairs.tsv | cut -f1-4
    taxorel audit examples/taxonomy.tsv --output=checkpoints/example.html
    echo "The audit of examples/taxonomy.tsv is in checkpoints/example.html"
}

experiment_bless() {
    prepare_bless
    word_vectors
    for split in random lexical; do
        first_paper bless $split paper
        echo "BLESS, $split split:" && cat checkpoints/bless/$split/paper.json
    done
    step checkpoints/bless/export/1 taxorel export --checkpoint=checkpoints/bless/random/paper \
        --output=checkpoints/bless/export
}

experiment_sheng() {
    prepare_first_paper
    word_vectors
    for architecture in paper paper_subinput paper_concat; do
        for set in bless concept_graph animal plant; do
            for split in random lexical; do
                first_paper $set $split $architecture
            done
        done
    done
    for split in random lexical; do
        first_paper bless $split siamese
        first_paper bless $split crossed
        first_paper bless $split printed_rate --architecture=paper --preset=printed
    done
}

experiment_baselines() {
    prepare_first_paper
    word_vectors
    [ -e data/corpus.txt ] || need sources/enwiki-excerpt.xml.bz2
    prepare corpus.txt collect_corpus --corpus "$data/sources/enwiki-excerpt.xml.bz2"
    for set in bless concept_graph animal plant; do
        for split in random lexical; do
            first_paper $set $split word2vec_svm --vocabulary_size=0
            for architecture in ddm_svm dwnn_svm unsupervised; do
                run $set/$split/$architecture data/$set/$split --architecture=$architecture \
                    "$(positive $set)" --corpus=data/corpus.txt --spacy_pipeline="$pipeline" \
                    --vocabulary_from=data/$set/$split/test.tsv
            done
        done
    done
}

# second_paper NAME SPLITS ARCHITECTURE...
second_paper() {
    local architecture
    for architecture in "${@:3}"; do
        run_on_words "$1/$architecture" "$2" --architecture="$architecture" --vocabulary_size=0 --epochs=20
    done
}

experiment_eoann() {
    need pairs/{root09,evalution}/{train,val,test}.tsv sources/wn-data-fas.tab
    word_vectors
    for set in root09 evalution; do
        prepare $set prepare_word_pairs --source "$data"/pairs/$set/{train,val,test}.tsv
        second_paper $set/standard "$data/pairs/$set" eoann eoann_cnn eoann_lstm rbf_svm ksim
        second_paper $set/naive data/$set/naive eoann eoann_cnn eoann_lstm rbf_svm ksim
    done
    prepare wordnet31 prepare_wordnet_pairs --size=60000
    prepare persian prepare_persian_stand_in --size=60000 --source="$data/sources/wn-data-fas.tab"
    prepare persian_vectors.bin encode_vectors --pairs data/persian/naive/{train,val,test}.tsv
    for split in naive inverses_together; do
        second_paper wordnet31/$split data/wordnet31/$split eoann
        vectors=data/persian_vectors.bin second_paper persian/$split data/persian/$split eoann
    done
}

experiment_papers() {
    experiment_sheng
    experiment_baselines
    experiment_eoann
    python benchmarks/tables.py papers | tee checkpoints/papers.md
}

experiment_grid() {
    need pairs/evalution/{train,val}.tsv
    prepare_bless
    word_vectors
    python benchmarks/grid_search.py --output=checkpoints/grid/paper --architecture=paper \
        --train=data/bless/random/train.tsv --val=data/bless/random/val.tsv --positive=hyper \
        --vectors="$vectors" --vocabulary_size=0 --epochs="${epochs:-2}" \
        --grid learning_rate=0.0001,0.01,0.1,1
    python benchmarks/grid_search.py --output=checkpoints/grid/eoann --architecture=eoann \
        --train="$data/pairs/evalution/train.tsv" --val="$data/pairs/evalution/val.tsv" \
        --vectors="$vectors" --vocabulary_size=0 --epochs="${epochs:-30}" \
        --grid optimizer=adam,adadelta pool_size=1,2,4
}

# The backbone's states are computed once for all the runs below; the cache grows to about 4 GB.
export_state_cache() { export TAXOREL_STATE_CACHE=$PWD/data/states; }

experiment_pretrain() {
    need pairs/{bless,evalution,khn,root09,cogalexv,hypenet,hyperlex} discovery
    prepare_first_paper
    word_vectors
    export_state_cache
    shopt -s nullglob
    step checkpoints/pretrained python data_prep/pretrain.py --checkpoint=checkpoints/pretrained \
        --vectors="$vectors" --held_out=data/wordnet_held_out.tsv ${epochs:+--epochs="$epochs"} \
        --leave_out_pairs "$data"/pairs/{*,*/*}/@(test|val).tsv "$data/pairs/bless/train.tsv" \
        data/bless/random/*.tsv data/{animal,plant,concept_graph}/*/{test,val}.tsv \
        tests/cases/relations.tsv \
        --leave_out_taxonomies "$data"/tasks/*/place/taxonomy.tsv tests/cases/taxonomy.tsv \
        --leave_out_discovery "$data"/discovery/*.test.data.txt
    measure checkpoints/pretrained.json checkpoints/pretrained data/wordnet_held_out.tsv
}

# terms_only SET SPLIT: the prepared pairs less their first senses, so that the model may choose.
terms_only() {
    local folder=data/terms_only/$1/$2
    mkdir -p "$folder"
    for part in train val test; do cut -f1,3,5 "data/$1/$2/$part.tsv" >"$folder/$part.tsv"; done
    echo "$folder"
}

# CogALex-V has no validation set, so the pairs of every eighth training word become one.
cogalex_splits() {
    mkdir -p data/cogalexv
    cp -f "$data/pairs/cogalexv/test.tsv" data/cogalexv/
    awk -F'\t' '!($1 in seen) { seen[$1] = words++ }
        { print > ("data/cogalexv/" (seen[$1] % 8 ? "train" : "val") ".tsv") }' \
        "$data/pairs/cogalexv/train.tsv"
    echo data/cogalexv
}

# fine_tune SET/SPLIT SPLITS FLAG...: once on each track.
fine_tune() {
    for track in ${tracks:-shipped base}; do
        run "$1/transformer_$track" "$2" --architecture=transformer --init="$track" --epochs=4 "${@:3}"
    done
}

# Where training has the test words too, validation prefers larger steps and more dropout.
known=(--learning_rate=1e-3 --dropout=0.3)

relation_sets() {
    need pairs/{cogalexv,evalution,root09}
    fine_tune cogalexv/standard "$(cogalex_splits)" "${known[@]}" --epochs=8 --patience=8
    fine_tune evalution/standard "$data/pairs/evalution" "${known[@]}" --epochs=6
    fine_tune root09/standard "$data/pairs/root09" "${known[@]}"
}

experiment_transformer() {
    need pairs/{bless,evalution,khn,root09,cogalexv,hypenet,hyperlex}
    prepare_first_paper
    export_state_cache
    local shipped=checkpoints/shipped untuned=checkpoints/untuned lexical
    lexical=$(terms_only bless lexical)
    measure $untuned/bless.json $shipped "$lexical/test.tsv" --positive=hyper
    prepare balanced.tsv prepare_balanced --positive=hyper --source "$data"/pairs/bless/*.tsv
    measure $untuned/balanced.json $shipped data/balanced.tsv --positive=is_a
    measure $untuned/root09.json $shipped "$data/pairs/root09/test.tsv" --positive=HYPER
    measure $untuned/cases.json $shipped tests/cases/relations.tsv
    for split in random lexical; do
        measure $untuned/hyperlex_$split.json $shipped "$data/pairs/hyperlex/$split/test.tsv" --positive=hyp
    done

    fine_tune bless/lexical "$lexical" --positive=hyper
    tracks=shipped fine_tune bless/first_sense data/bless/lexical --positive=hyper
    tracks=shipped fine_tune bless/no_definitions "$lexical" --positive=hyper --max_senses=0
    fine_tune hypenet/lexical "$data/pairs/hypenet/lexical" --positive=True --batch_size=256 --epochs=2
    relation_sets
    fine_tune bless/standard "$data/pairs/bless" "${known[@]}" --batch_size=256 --epochs=6
    fine_tune bless/random "$(terms_only bless random)" --positive=hyper
    for set in animal plant concept_graph; do
        for split in random lexical; do
            fine_tune $set/$split "$(terms_only $set $split)" --positive=is_a
        done
    done
    local large=(--learning_rate=1e-3 --batch_size=256 --epochs=2)
    fine_tune khn/standard "$data/pairs/khn" "${large[@]}"
    fine_tune hypenet/random "$data/pairs/hypenet/random" --positive=True "${large[@]}"
    python benchmarks/tables.py transformer | tee checkpoints/transformer.md
}

# best SET SPLITS FLAG...: RoBERTa reads the terms alone, at a fifth of the cost of definitions.
# Those, and WordNet's edges, come in through `transformer`.
best() {
    local folder=checkpoints/$1/standard
    run "$1/standard/cross_encoder" "$2" --architecture=cross_encoder --max_senses=0 --l2=0 \
        --backbone=FacebookAI/roberta-base "${@:3}"
    step "$folder/ensemble.json" python benchmarks/ensemble.py --splits="$2" \
        --checkpoints "$folder"/{transformer_shipped,cross_encoder} --output="$folder/ensemble.json"
}

experiment_best() {
    tracks=shipped relation_sets
    best cogalexv "$(cogalex_splits)" --epochs=8 --patience=8
    best evalution "$data/pairs/evalution"
    best root09 "$data/pairs/root09" --epochs=3
    python benchmarks/tables.py best | tee checkpoints/best.md
}

experiment_speed() {
    need pairs/bless/{train,val,test}.tsv
    prepare_bless
    word_vectors
    python benchmarks/paper_speed.py --splits=data/bless/random --vectors="$vectors" \
        --score "$data"/pairs/bless/{train,val,test}.tsv
    if [ -z "${PEER_PYTHON:-}" ]; then
        python -m venv data/peers
        data/peers/bin/pip install --quiet 'sentence-transformers[onnx]'
    fi
    python benchmarks/speed.py --peer_python="${PEER_PYTHON:-data/peers/bin/python}"
    python benchmarks/curation.py --scale 10000 100000
}

.ci/install
for experiment in "${experiments[@]}"; do
    "experiment_$experiment"
done
