"""Scores `map` onto Google's product taxonomy, from Shopify's and from WordNet's foods.

Shopify's mapping is its own. food_mappings.tsv has 100 random foods of WordNet 3.0, model-labelled
before any were mapped: `parent` lists the categories that would do, and is empty if none would.
"""

import argparse
import json
from pathlib import Path

import pandas as pd

import taxorel_tf
from taxorel_tf.curation.map.result import MAPPED
from taxorel_tf.datasets.wordnet_graph import terms_of
from taxorel_tf.definitions.wordnet_corpus import open_wordnet


def wordnet_foods() -> pd.DataFrame:
    top = open_wordnet().synset("food.n.01")
    foods = {top, *top.closure(lambda synset: synset.hyponyms())}
    rows = [
        (
            one.name(),
            terms_of(one)[0],
            one.definition(),
            "|".join(terms_of(one)[1:]),
            "|".join(above),
        )
        for one in sorted(foods)
        for above in [sorted(parent.name() for parent in one.hypernyms() if parent in foods)]
    ]
    return pd.DataFrame(rows, columns=["id", "term", "definition", "synonyms", "parent"])


def mapping_scores(table: pd.DataFrame, labels: Path) -> dict[str, float]:
    gold = pd.read_csv(labels, sep="\t", dtype=str, keep_default_na=False)
    gold = gold.assign(parent=gold["parent"].str.split("|")).explode("parent")
    has_match = gold.loc[gold["parent"] != "", "id"].unique()
    ranks = table.merge(gold).groupby("id")["rank"].min().astype(float).reindex(has_match)
    first = table[(table["rank"] == 1) & table["id"].isin(gold["id"])]
    first = first.assign(is_right=first["id"].map(ranks) == 1)
    sure = first[first["score"] > 0.9]
    scores = {
        "concepts with a match": len(ranks),
        "MRR@10": (1 / ranks).fillna(0).mean(),
        "first is right": (ranks == 1).mean(),
        "share over .9": len(sure) / len(first),
        "right of those": sure["is_right"].mean(),
        "share left unmapped": 1 - first["verdict"].isin(MAPPED).mean(),
    }
    return {name: round(float(value), 3) for name, value in scores.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("sources", nargs="+", choices=["shop", "shop_de", "foods"])
    flags = parser.parse_args()
    for name in flags.sources:
        source, labels = flags.data / f"mapping/{name}.tsv", flags.data / "mapping/gold.tsv"
        if name == "foods":
            source, labels = wordnet_foods(), Path(__file__).with_name("food_mappings.tsv")
        target = flags.data / "taxonomies/google-products.txt"
        table = taxorel_tf.map(source, target, top_k=10, checkpoint=flags.checkpoint)
        print(name, json.dumps(mapping_scores(table, labels), indent=2))
