# shellcheck shell=bash disable=SC2154
# The default model on pairs, its pretraining and its speed. run_experiments.sh reads this file.

# The backbone's states are computed once for all the runs below; the cache grows to about 4 GB.
export_state_cache() { export TAXOREL_STATE_CACHE=$PWD/data/states; }

# The corpus and the benchmarks of taxonomies were converted from many sources, and have no download.
experiment_pretrain() {
    need_given corpus discovery expansion history/test induction languages mapping pairs tasks taxonomies
    prepare_first_paper
    local model checkpoint
    for model in english multilingual; do
        checkpoint=checkpoints/pretrained/$model
        step $checkpoint python data_prep/pretrain.py --model=$model --data="$data" \
            --checkpoint=$checkpoint \
            --leave_out data/bless/random/*.tsv data/{animal,plant,concept_graph}/*/{test,val}.tsv \
            benchmarks/ordinary_pairs.tsv
    done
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
        local start=(--architecture=transformer --init="$track")
        [ "$track" = shipped ] || start+=(--vectors="$vectors" --vocabulary_size=90000)
        run "$1/transformer_$track" "$2" "${start[@]}" --epochs=4 "${@:3}"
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
    word_vectors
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
    need pairs/bless/{train,val,test}.tsv pairs/root09/val.tsv
    prepare_bless
    word_vectors
    python benchmarks/paper_speed.py --splits=data/bless/random --vectors="$vectors" \
        --score "$data"/pairs/bless/{train,val,test}.tsv
    if [ -z "${PEER_PYTHON:-}" ]; then
        python -m venv data/peers
        # Its ONNX back end needs a release of transformers that version 6 refuses.
        data/peers/bin/pip install --quiet 'sentence-transformers[onnx]<6' 'transformers<4.58'
    fi
    local italian=$data/corpus/wordnet_it_iwn.tsv.gz
    [ -e "$italian" ] || italian=''
    python benchmarks/speed.py --peer_python="${PEER_PYTHON:-data/peers/bin/python}" \
        ${italian:+--translated="it=$italian"}
    OMP_NUM_THREADS=1 TF_NUM_INTRAOP_THREADS=1 TF_NUM_INTEROP_THREADS=1 \
        python benchmarks/exports.py --peer_python="${PEER_PYTHON:-data/peers/bin/python}" \
        --pairs="$data/pairs/root09/val.tsv"
    python benchmarks/curation.py --scale 10000 100000
}
