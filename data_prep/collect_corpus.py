"""Write NLTK's Brown and Reuters, and any other corpora, as one text file, a sentence a line."""

from argparse import Namespace
from itertools import chain

from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.formats.corpora import read_sentences
from taxorel_tf.formats.packed import open_packed
from taxorel_tf.storage import refuse_to_overwrite, replacing


def main(flags: Namespace) -> None:
    from taxorel_tf.formats.nltk_corpora import nltk_sentences  # NLTK takes seconds to import

    refuse_to_overwrite(flags.output, flags.corpus)
    sentences = chain(*map(read_sentences, flags.corpus), nltk_sentences())
    with replacing(flags.output) as draft, open_packed(draft, "wt", encoding="utf-8") as lines:
        lines.writelines(f"{sentence}\n" for sentence in sentences)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument(
        "--corpus",
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="Wikipedia dumps, DBpedia abstracts or plain text to add",
    )
    parser.add_argument("--output", required=True, metavar="FILE", help="the text file to write")
    run_main(main, parser)
