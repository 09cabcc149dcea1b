"""The time and memory of `rank` and `audit` on large inputs.

python benchmarks/curation.py --rank_speed=DIR/1A.english
python benchmarks/curation.py --scale 10000 100000
"""

from argparse import Namespace, RawDescriptionHelpFormatter

import pandas as pd
from curation_speed import rank_speed_measures, scaling_measures

import taxorel_tf
from taxorel_tf.checkpoint import SHIPPED
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.formats.outputs import write_table


def main(flags: Namespace) -> None:
    model = taxorel_tf.load(flags.checkpoint)
    if flags.rank_speed:
        columns = {"value": rank_speed_measures(flags.rank_speed, model)}
    else:
        columns = {str(size): scaling_measures(size, model) for size in flags.scale}
    write_table(pd.DataFrame(columns).round(3).reset_index(names="measure"), None)


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    jobs = parser.add_mutually_exclusive_group(required=True)
    jobs.add_argument("--rank_speed", metavar="PREFIX", help="of a SemEval-2018 Task 9 set")
    jobs.add_argument("--scale", type=int, nargs="+", metavar="TERMS", help="sizes to audit")
    parser.add_argument("--checkpoint", default=SHIPPED, metavar="DIR")
    run_main(main, parser)
