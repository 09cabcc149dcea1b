"""How often the language of untagged names is told rightly, by the number of concepts.

Usage: python benchmarks/languages.py --data=DIR

Samples are drawn from each taxonomy and file of word pairs in DIR. An English sample must get the
English model; any other should get the multilingual one.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from taxorel_tf.checkpoint.languages import find_language
from taxorel_tf.language.rules import ENGLISH, Language
from taxorel_tf.taxonomy.concepts import Concept

SIZES, SAMPLES = (2, 4, 8, 16, 50, 200), 10


def table(file: Path, **options: object) -> pd.DataFrame:
    return pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False, quoting=3, **options)


def vocabularies(data: Path) -> Iterator[tuple[str, str, list[str]]]:
    """The group, language tag and names of each."""
    for file in sorted(data.glob("languages/*/place/taxonomy.tsv")):
        yield "languages", file.parts[-3], table(file)["term"].tolist()
    for file in sorted([*data.glob("history/*/*/taxonomy.tsv"), *data.glob("tasks/*/place/tax*")]):
        yield "history and tasks", "en", table(file)["term"].tolist()
    for file in sorted(data.glob("pairs/*/test.tsv")):
        yield "word pairs", "en", table(file, header=None, usecols=[0, 1]).stack().unique().tolist()
    for file in sorted(data.glob("corpus/*.tsv.gz")):
        for tag, rows in table(file).groupby("language"):
            yield "corpus", str(tag), rows["term"].tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    draw, rows = random.Random(0), []
    for group, tag, names in vocabularies(parser.parse_args().data):
        language = Language.of(tag)
        for size in SIZES * SAMPLES if len(names) >= max(SIZES) else ():
            found = find_language([Concept(name, name) for name in draw.sample(names, size)])
            told = found.language if found else ENGLISH
            kind = "English" if language.is_english else "other"
            is_right = told.is_english == language.is_english
            rows.append((kind, group, size, is_right, told is language))
    results = pd.DataFrame(rows, columns=["input", "data", "concepts", "model", "language"])
    for measure in ("model", "language"):
        print(f"Share of samples with the right {measure}")
        print(results.pivot_table(measure, ["input", "data"], "concepts").round(3), end="\n\n")
    print(results.groupby("input")["model"].agg(["size", "sum"]))


if __name__ == "__main__":
    main()
