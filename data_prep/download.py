"""Download public data or the spaCy pipeline, from the origins that downloads.tsv pins."""

import os
from argparse import Namespace
from pathlib import Path

from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.extras import needs_extra


def main(flags: Namespace) -> None:
    with needs_extra():
        from taxorel_tf.datasets.downloading import Download, fetch, select

    _, *rows = Path(__file__).with_name("downloads.tsv").read_text(encoding="utf-8").splitlines()
    downloads = [Download(*row.split("\t")) for row in rows]
    fetch(select(downloads, flags.paths), Path(flags.output), flags.base_url)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="such as pairs/root09 or sources")
    parser.add_argument("--output", required=True, metavar="DIR", help="the data folder")
    parser.add_argument(
        "--base_url",
        default=os.environ.get("TAXOREL_BASE_URL") or "https://github.com",
        metavar="URL",
        help="GitHub or a mirror of it (default: $TAXOREL_BASE_URL, or https://github.com)",
    )
    run_main(main, parser)
