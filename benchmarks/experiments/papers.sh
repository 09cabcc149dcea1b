# shellcheck shell=bash disable=SC2154
# Both papers' tables at capped lengths. run_experiments.sh reads this file.

positive() { if [ "$1" = bless ]; then echo --positive=hyper; else echo --positive=is_a; fi; }

# first_paper SET SPLIT NAME FLAG...: a lexical split has half the pairs, so it gets more epochs.
first_paper() {
    local cap=5
    [ "$2" = random ] || cap=8
    run_on_words "$1/$2/$3" "data/$1/$2" --architecture="$3" "$(positive "$1")" --epochs=$cap "${@:4}"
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
    echo "For its curves and attention, run: .venv/bin/tensorboard --logdir=checkpoints/bless"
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
    find_pipeline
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

prepare_persian() {
    [ -e data/persian ] || need sources/wn-data-fas.tab
    prepare persian prepare_persian_stand_in --size=60000 --source="$data/sources/wn-data-fas.tab"
    prepare persian_vectors.bin encode_vectors --pairs data/persian/naive/{train,val,test}.tsv
}

experiment_eoann() {
    need pairs/{root09,evalution}/{train,val,test}.tsv
    word_vectors
    for set in root09 evalution; do
        prepare $set prepare_word_pairs --source "$data"/pairs/$set/{train,val,test}.tsv
        second_paper $set/standard "$data/pairs/$set" eoann eoann_cnn eoann_lstm rbf_svm ksim
        second_paper $set/naive data/$set/naive eoann eoann_cnn eoann_lstm rbf_svm ksim
    done
    prepare wordnet31 prepare_wordnet_pairs --size=60000
    prepare_persian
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
