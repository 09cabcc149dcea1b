"""Make a shipped model again, from WordNet and the corpus. The same command resumes a run.

The answers of every benchmark in the data folder are left out, with any further tables of pairs.
"""

import zlib
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from taxorel_tf.checkpoint import read_checkpoint, write_checkpoint
from taxorel_tf.checkpoint.borrowing import without_borrowed
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.definitions.wordnet_corpus import open_wordnet
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.formats.tables import Layout, read_table
from taxorel_tf.models.hub import ENGLISH_BACKBONE, MULTILINGUAL_BACKBONE
from taxorel_tf.models.settings import Settings
from taxorel_tf.pretraining import benchmark_pairs
from taxorel_tf.pretraining.plan import Plan
from taxorel_tf.pretraining.run import pretrain
from taxorel_tf.pretraining.sources import Source, in_mixed_languages, translations, wordnet_source
from taxorel_tf.storage import replacing
from taxorel_tf.training.workspace import check_target

_COMMON = Settings(init="base", vocabulary_size=0, l2=2e-6)
_ENGLISH = Plan(
    concepts=4000,
    common_words=26_000,
    rare_classes=20_000,
    rare_leaves=22_000,
    wordnet_share=0.75,
    backbone_steps=1600,
    prune=0.4,
    distillation_steps=1600,
    head_steps=2500,
)
_MULTILINGUAL = Plan(
    concepts=750,
    common_words=3000,
    rare_classes=2500,
    rare_leaves=0,
    wordnet_share=0.4,
    backbone_steps=600,
    head_steps=1000,
)
_SECOND_ROUND = replace(
    _MULTILINGUAL, concepts=1300, rare_classes=500, wordnet_share=0.2, backbone_steps=700
)
# In the multilingual model's second round: the share of a source that is only in English, the
# number of concepts below which translations get a smaller one, and the languages a mixed copy.
_ENGLISH_SHARE, _FULL_SIZE, _LANGUAGES_PER_MIX = 0.15, 4000, 2
_ANSWERS = {
    benchmark_pairs.table_pairs: (
        *("pairs/**/test.tsv", "pairs/**/val.tsv"),
        # Other splits of BLESS, and CogALex-V's validation set, are cut from these.
        *("pairs/bless/train.tsv", "pairs/cogalexv/train.tsv"),
    ),
    benchmark_pairs.taxonomy_pairs: (
        *(f"{tasks}/*/place/taxonomy.tsv" for tasks in ("tasks", "languages")),
        *(f"{tasks}/*/taxonomy.tsv" for tasks in ("history/test", "expansion")),
        *("mapping/shop*.tsv", "taxonomies/google-products.txt"),
    ),
    benchmark_pairs.discovery_pairs: ("discovery/*.test.data.txt",),
    benchmark_pairs.tree_pairs: ("induction/*.jsonl", "induction/*dev*", "induction/*test*"),
}
_UNSEEN = Layout(required=("x", "y", "label"), optional=("x_definition", "y_definition"))
_CASES = Path(__file__).parents[1] / "tests/cases"


def benchmark_answers(data: Path) -> Iterator[tuple[str, str]]:
    for read, patterns in _ANSWERS.items():
        for pattern in patterns:
            if not (files := sorted(data.glob(pattern))):
                raise TaxorelError(f"{data / pattern}: is missing, so it could not be left out")
            yield from read(map(str, files))
    yield from benchmark_pairs.table_pairs([str(_CASES / "relations.tsv")])
    yield from benchmark_pairs.taxonomy_pairs([str(_CASES / "taxonomy.tsv")])


def corpus_sources(folder: Path, language: str | None) -> Iterator[Source]:
    listed = read_table(folder / "SOURCES.tsv", Layout(required=("name", "languages", "edge_kind")))
    for row in listed.itertuples():
        if language in (None, *row.languages.split("|")):
            for taxonomy in translations(folder / f"{row.name}.tsv.gz", language):
                yield Source(taxonomy, row.edge_kind.startswith("strict"))


def towards_other_languages(sources: list[Source]) -> Iterator[Source]:
    """Less English, fewer translations of small taxonomies, and copies in mixed languages."""
    random = np.random.default_rng(0)
    for _, group in groupby(sources, key=lambda source: source.taxonomy.source):
        first, *others = versions = list(group)
        if not others:
            is_english = first.taxonomy.concepts[0].language == "en"
            yield replace(first, share=_ENGLISH_SHARE) if is_english else first
            continue
        trees = [version.taxonomy for version in versions]
        copies = len(trees) // _LANGUAGES_PER_MIX
        trees += [in_mixed_languages(trees, random) for _ in range(copies)]
        share = min(1, max(len(tree.concepts) for tree in trees) / _FULL_SIZE)
        yield from (Source(tree, first.is_strict, share) for tree in trees)


def english(corpus: Path, checkpoint: Path, left_out: set[tuple[str, str]], bfloat16: bool) -> None:
    sources = [wordnet_source(open_wordnet()), *corpus_sources(corpus, "en")]
    settings = replace(_COMMON, backbone=ENGLISH_BACKBONE)
    pretrain(sources, checkpoint, left_out, settings, replace(_ENGLISH, bfloat16=bfloat16))


def multilingual(
    corpus: Path, checkpoint: Path, left_out: set[tuple[str, str]], bfloat16: bool
) -> None:
    """Two rounds. The second continues the first, on new samples."""
    sources = [wordnet_source(open_wordnet()), *corpus_sources(corpus, None)]
    common = replace(_COMMON, tuned_layers=4)
    # Named after the pairs left out, so that a rerun with other pairs does not take it up.
    digest = zlib.crc32(ascii(sorted(left_out)).encode())
    first, unseen_file = (Path(f"{checkpoint}-{digest:08x}{end}") for end in ("", ".tsv"))
    if not (unseen_file.exists() and first.exists()):
        settings = replace(common, backbone=MULTILINGUAL_BACKBONE)
        plan = replace(_MULTILINGUAL, bfloat16=bfloat16)
        write_table(pretrain(sources, first, left_out, settings, plan), unseen_file)

    unseen, sources = read_table(unseen_file, _UNSEEN), list(towards_other_languages(sources))
    settings = replace(common, init="shipped", start_from=str(first), seed=1)
    pretrain(
        sources, checkpoint, left_out, settings, replace(_SECOND_ROUND, bfloat16=bfloat16), unseen
    )

    whole = read_checkpoint(checkpoint)
    with replacing(checkpoint.with_name(f"{checkpoint.name}-to-ship")) as draft:
        draft.mkdir()
        write_checkpoint(replace(whole, learned=without_borrowed(whole.learned)), draft)


RECIPES = {"english": english, "multilingual": multilingual}


def main(flags: Namespace) -> None:
    data, checkpoint = Path(flags.data), Path(flags.checkpoint)
    check_target(checkpoint)
    left_out = set(chain(benchmark_answers(data), benchmark_pairs.table_pairs(flags.leave_out)))
    RECIPES[flags.model](data / "corpus", checkpoint, left_out, flags.bfloat16)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument("--model", required=True, choices=RECIPES)
    parser.add_argument("--data", required=True, metavar="DIR", help="the corpus and benchmarks")
    parser.add_argument("--checkpoint", required=True, metavar="DIR", help="gets the model")
    parser.add_argument("--leave_out", nargs="+", default=[], metavar="FILE", help="more pairs")
    parser.add_argument("--bfloat16", action="store_true", help="if the processor has it")
    run_main(main, parser)
