# shellcheck shell=bash disable=SC2154
# Both papers' models as the papers train them. run_experiments.sh reads this file.

experiment_full() {
    need sources/bless-original.txt pairs/{root09,evalution}/{train,val,test}.tsv
    word_vectors
    prepare_persian
    python benchmarks/full_length.py --data="$data" --vectors="$vectors" ${epochs:+--epochs="$epochs"}
    python benchmarks/tables.py full | tee checkpoints/full.md
}
