# shellcheck shell=bash disable=SC2154
# Both papers' models as the papers train them: up to 100 epochs, with early stopping. Each result
# is checkpoints/full/SET/SPLIT/METHOD/DEAL-SEED.json, where DEAL seeds the split and SEED the
# training. run_experiments.sh reads this file.

seeds=(0 1 2)

# seeded SET/SPLIT/METHOD/DEAL SPLITS FLAG...
seeded() {
    local seed
    for seed in "${seeds[@]}"; do run "full/$1-$seed" "$2" --seed="$seed" "${@:3}"; done
}

seeded_on_words() { seeded "$1" "$2" --vectors="$vectors" --vocabulary_from="$2/test.tsv" "${@:3}"; }

full_bless() {
    need sources/bless-original.txt
    local deal method source=--source=$data/sources/bless-original.txt
    for deal in "${seeds[@]}"; do
        prepare "full/bless/$deal" prepare_bless "$source" --seed="$deal"
        prepare "full/bless_small/$deal" prepare_bless "$source" --seed="$deal" --lexical_sizes 757 675 103
    done
    for method in paper paper_subinput paper_concat siamese; do
        local flags=(--architecture="$method" --positive=hyper --vocabulary_size=0)
        seeded_on_words "bless/random/$method/0" data/full/bless/0/random "${flags[@]}"
        for deal in "${seeds[@]}"; do
            seeded_on_words "bless/lexical/$method/$deal" "data/full/bless/$deal/lexical" "${flags[@]}"
            seeded_on_words "bless/small/$method/$deal" "data/full/bless_small/$deal/lexical" "${flags[@]}"
        done
    done
    run_on_words full/bless/random/printed_rate/0-0 data/full/bless/0/random --architecture=paper \
        --positive=hyper --vocabulary_size=0 --preset=printed --epochs=100 --patience=100
}

full_eoann() {
    need pairs/{root09,evalution}/{train,val,test}.tsv
    local set deal flags=(--architecture=eoann --vocabulary_size=0)
    for set in root09 evalution; do
        seeded_on_words "$set/standard/eoann/0" "$data/pairs/$set" "${flags[@]}"
        mkdir -p "data/full/$set"
        cat "$data/pairs/$set"/{train,val,test}.tsv >"data/full/$set/pairs.tsv"
        for deal in "${seeds[@]}"; do
            local from=(--source="data/full/$set/pairs.tsv" --seed="$deal")
            prepare "full/$set/naive_$deal" prepare_word_pairs "${from[@]}"
            prepare "full/$set/lexical_$deal" prepare_pairs "${from[@]}" --nowordnet
            seeded_on_words "$set/naive/eoann/$deal" "data/full/$set/naive_$deal/naive" "${flags[@]}"
            seeded_on_words "$set/lexical/eoann/$deal" "data/full/$set/lexical_$deal/lexical" "${flags[@]}"
        done
    done
}

full_persian() {
    prepare_persian
    export_state_cache
    local split
    for split in naive inverses_together; do
        vectors=data/persian_vectors.bin seeded_on_words "persian/$split/eoann/0" "data/persian/$split" \
            --architecture=eoann --vocabulary_size=0
        seeded "persian/$split/transformer/0" "data/persian/$split" --architecture=transformer \
            --start_from=checkpoints/multilingual --language=fa --nowordnet
    done
}

# Where the papers' text can be read in several ways, each reading is ranked on validation.
full_readings() {
    local small=data/full/bless_small/0/lexical naive=data/full/evalution/naive_0/naive
    local common=(--vectors="$vectors" --vocabulary_size=0 ${epochs:+--epochs="$epochs"})
    python benchmarks/grid_search.py --output=checkpoints/full/readings/paper --architecture=paper \
        --train=$small/train.tsv --val=$small/val.tsv --positive=hyper "${common[@]}" \
        --grid cell=paper,standard optimizer=adadelta,adam banks=1,2
    python benchmarks/grid_search.py --output=checkpoints/full/readings/eoann --architecture=eoann \
        --train=$naive/train.tsv --val=$naive/val.tsv "${common[@]}" \
        --grid combiner=weighted,average,vote optimizer=adam,adadelta pool_size=1,2
}

experiment_full() {
    word_vectors
    full_bless
    full_eoann
    full_persian
    full_readings
    python benchmarks/tables.py full | tee checkpoints/full.md
}
