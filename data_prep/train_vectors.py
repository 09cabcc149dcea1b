"""Train skip-gram or fastText word vectors, and write a file that --vectors reads."""

import re
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import fields

from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.storage import refuse_to_overwrite
from taxorel_tf.vectors.training import METHODS, VectorSettings, train_vectors

# WordNet also lists "the City" and "No.", which in folded text would swallow everyday words.
_COMPOUND = re.compile(r"(?!(?:the|an?)_).+[_-]")


def known_phrases(flags: Namespace) -> Iterator[str]:
    """The terms of --pairs and, for the first paper's method, WordNet's nouns."""
    from taxorel_tf.formats.pairs import read_pairs

    for pairs in map(read_pairs, flags.pairs):
        yield from (*pairs["x"], *pairs["y"])
    if flags.wordnet and flags.method == "skipgram":
        from taxorel_tf.definitions.wordnet_corpus import open_wordnet

        yield from filter(_COMPOUND.match, open_wordnet().all_lemma_names("n"))


def main(flags: Namespace) -> None:
    refuse_to_overwrite(flags.output, flags.pairs)
    settings = VectorSettings(**{f.name: getattr(flags, f.name) for f in fields(VectorSettings)})
    counts = train_vectors(flags.corpus, flags.output, settings, phrases=known_phrases(flags))
    for name, count in counts.items():
        print(f"{name}\t{count}")


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument(
        "--corpus",
        action="extend",
        nargs="+",
        required=True,
        metavar="FILE",
        help="Wikipedia dumps (*.xml), DBpedia abstracts (*.ttl) or plain text, compressed or not",
    )
    parser.add_argument("--output", required=True, metavar="FILE", help="best named *.bin")
    parser.add_argument("--method", choices=list(METHODS), default=VectorSettings.method)
    parser.add_argument(
        "--pairs",
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="tables of pairs, whose multiword terms are each learned as one token",
    )
    parser.add_argument(
        "--nowordnet",
        dest="wordnet",
        action="store_false",
        help="do not have skipgram learn WordNet's multiword nouns as one token",
    )
    for name, meaning in {
        "dimensions": "the width of a vector (default: %(default)s)",
        "epochs": "passes over the text (default: 5 for skipgram, 10 for fasttext)",
        "min_count": "rarer words get no vector (default: %(default)s)",
        "buckets": "rows that fastText's character n-grams share (default: %(default)s)",
        "workers": "threads; more than one makes runs differ (default: %(default)s)",
        "seed": "seeds the first vectors and the sampling (default: %(default)s)",
    }.items():
        default = getattr(VectorSettings, name)
        parser.add_argument(f"--{name}", type=int, default=default, metavar="N", help=meaning)
    run_main(main, parser)
