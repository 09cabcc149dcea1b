"""Write a sentence encoder's vector for each term of some pairs, as a file that --vectors reads."""

from argparse import Namespace

from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.formats.vectors import write_vectors
from taxorel_tf.storage import refuse_to_overwrite
from taxorel_tf.vectors.from_backbone import distinct_terms, encode_terms


def main(flags: Namespace) -> None:
    refuse_to_overwrite(flags.output, flags.pairs)
    terms = distinct_terms(map(read_pairs, flags.pairs))
    write_vectors(terms, encode_terms(terms, flags.model), flags.output)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument(
        "--pairs", required=True, nargs="+", action="extend", metavar="FILE", help="tables of x, y"
    )
    parser.add_argument(
        "--model",
        default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        help="a BERT encoder: a folder, or its name on the Hugging Face Hub",
    )
    parser.add_argument("--output", required=True, metavar="FILE", help="best named *.bin")
    run_main(main, parser)
