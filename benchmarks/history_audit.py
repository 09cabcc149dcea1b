"""The audit, against what curators later did and against planted errors.

    python benchmarks/history_audit.py --history=DIR [--planted=DIR]

--history is a folder that data_prep/cut_history.py wrote, or a folder of them. Each is audited
whole, and then checked against a mix of the curators' changes and wrong ones. --planted holds
folders with audit/taxonomy.tsv, and audit/gold.tsv with the edges that were moved.

Average precision is a mean over the taxonomies. Counts and shares are pooled.
--save_shares writes the shares of real findings into --checkpoint, for the review page to quote.
"""

import logging
from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from audit_tasks import (
    EDGE,
    LEFT,
    among,
    mixed_changes,
    read_history,
    read_tsv,
    real_shares,
    task_folders,
)

import taxorel_tf
from taxorel_tf.checkpoint.curation import read_curation, write_curation
from taxorel_tf.cli.commands import add_output_flag
from taxorel_tf.cli.llm_flags import add_llm_flags, llm_from
from taxorel_tf.cli.model_flags import add_model_flags, model_from
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.curation.audit.edge_findings import UNREMARKABLE
from taxorel_tf.curation.audit.judges import JOB
from taxorel_tf.formats.outputs import check_output, write_table

Audit = Callable[..., pd.DataFrame]
# A measure is a part and a whole, so that taxonomies can be pooled.
Measures = dict[str, tuple[float, float]]

PRECISION = 0.9


def precisions(is_wrong: pd.Series, scores: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The precision and recall at each distinct score, from the highest down."""
    counts = is_wrong.groupby(-scores.fillna(0)).agg(["sum", "size"]).cumsum().to_numpy(float)
    return counts[:, 0] / counts[:, 1], counts[:, 0] / max(1, is_wrong.sum())


def average_precision(is_wrong: pd.Series, scores: pd.Series) -> tuple[float, float]:
    precision, recall = precisions(is_wrong, scores)
    return precision @ np.diff(recall, prepend=0), is_wrong.any()


def share(is_so: pd.Series) -> tuple[float, float]:
    return is_so.sum(), len(is_so)


def history_measures(folder: Path, audit: Audit) -> tuple[Measures, pd.DataFrame]:
    """The measures, and each finding whose fate is known, with its `level` and `is_real`."""
    history = read_history(folder)
    findings = audit(history.taxonomy, all_edges=True)
    edges = findings[findings["kind"] == "doubtful_edge"].merge(history.edges, on=EDGE)
    decided = edges[edges["fate"].isin(["kept", "removed"])]
    known = edges[edges["fate"] != "unknown"]
    is_noted = (known["level"] == "note") & (known["message"] != UNREMARKABLE)
    missing = findings[findings["kind"] == "missing_edge"]
    is_gained = among(missing[EDGE], history.gained)
    listed = [
        known.assign(is_real=known["fate"].isin(LEFT))[is_noted | (known["level"] == "warning")],
        missing.assign(level="missing", is_real=is_gained),
    ]
    measures = {
        "AP of removed edges": average_precision(decided["fate"] == "removed", decided["score"]),
        "AP by chance": ((decided["fate"] == "removed").mean(), 1),
        "warnings": ((edges["level"] == "warning").sum(), np.nan),
        "warnings in 1,000 edges": (1000 * (edges["level"] == "warning").sum(), len(edges)),
        "warnings whose fate is known": ((known["level"] == "warning").sum(), np.nan),
        "of those, removed or reorganised": share(
            known["fate"][known["level"] == "warning"].isin(LEFT)
        ),
        "notes removed or reorganised": share(known["fate"][is_noted].isin(LEFT)),
        "all edges removed or reorganised": share(known["fate"].isin(LEFT)),
        "missing edges": (len(missing), np.nan),
        "missing edges gained": share(is_gained),
    }
    return measures, pd.concat(listed).assign(source=folder.name)


def change_measures(folder: Path, audit: Audit, seed: int) -> Measures:
    history = read_history(folder)
    later, changes = mixed_changes(history, seed)
    findings = audit(later, base=history.taxonomy, all_edges=True)
    serious = findings[
        findings["kind"].isin(["doubtful_edge", "cycle"]) & (findings["level"] != "note")
    ]
    is_warned, measures = among(changes[EDGE], serious[EDGE]), {}
    for word, is_so in (("wrong", changes["is_wrong"]), ("right", ~changes["is_wrong"])):
        measures[f"{word} changes"] = is_so.sum(), np.nan
        measures[f"{word} changes warned of"] = share(is_warned[is_so])
        for kind in ("move", "addition"):
            measures[f"{word} {kind}s warned of"] = share(
                is_warned[is_so & (changes["kind"] == kind)]
            )
    return measures


def planted_measures(folder: Path, audit: Audit) -> Measures:
    findings = audit(folder / "audit/taxonomy.tsv", all_edges=True)
    edges = findings[findings["kind"] == "doubtful_edge"]
    is_wrong = pd.Series(among(edges[EDGE], read_tsv(folder / "audit/gold.tsv")[EDGE]), edges.index)
    precision, recall = precisions(is_wrong, edges["score"])
    is_warned = edges["level"] == "warning"
    return {
        "AP of planted errors": average_precision(is_wrong, edges["score"]),
        f"recall at precision {PRECISION}": (recall[precision >= PRECISION].max(initial=0), 1),
        "precision of warnings": (is_wrong[is_warned].mean(), is_warned.any()),
        "recall of warnings": (is_warned[is_wrong].mean(), 1),
    }


def tabulated(measures: dict[str, Measures]) -> pd.DataFrame:
    """A row for each taxonomy and measure, and one for all. A count has no whole."""
    rows = [(name, key, *pair) for name, found in measures.items() for key, pair in found.items()]
    table = pd.DataFrame(rows, columns=["taxonomy", "measure", "part", "whole"])
    table = table.astype({"part": float, "whole": float})
    totals = table.groupby("measure", sort=False)[["part", "whole"]].sum(min_count=1).reset_index()
    table = pd.concat([table, totals.assign(taxonomy="all")])
    table["value"] = (table["part"] / table["whole"].fillna(1)).round(3)
    return table.pivot_table("value", "measure", "taxonomy", sort=False, dropna=False).reset_index()


def save_shares(found: dict[str, float], checkpoint: Path) -> None:
    stored = read_curation(checkpoint)[JOB]
    shares = {name: round(float(value), 2) for name, value in found.items()}
    write_curation({JOB: stored | {"real_shares": stored["real_shares"] | shares}}, checkpoint)


def main(flags: Namespace) -> None:
    if not (flags.history or flags.planted):
        raise taxorel_tf.TaxorelError("give --history, --planted or both")
    if flags.save_shares and (flags.llm or not (flags.history and flags.checkpoint)):
        raise taxorel_tf.TaxorelError(
            "--save_shares needs --history and --checkpoint, and no --llm"
        )
    check_output(flags.output)
    logging.getLogger("taxorel_tf").setLevel(logging.WARNING)
    audit = partial(taxorel_tf.audit, checkpoint=model_from(flags), llm=llm_from(flags))
    measures: dict[str, Measures] = {}
    listed: dict[str, pd.DataFrame] = {}
    for folder in task_folders(flags.history, "edges.tsv") if flags.history else ():
        whole, listed[folder.name] = history_measures(folder, audit)
        measures[folder.name] = whole | change_measures(folder, audit, flags.seed)
    for folder in task_folders(flags.planted, "audit/gold.tsv") if flags.planted else ():
        measures.setdefault(folder.name, {}).update(planted_measures(folder, audit))
    write_table(tabulated(measures), flags.output)
    if flags.save_shares:
        shares = real_shares(pd.concat(listed.values()))
        pooled = tabulated(measures).set_index("measure")["all"]
        shares |= {name: pooled[f"{name} warned of"] for name in ("wrong changes", "right changes")}
        if flags.planted:
            shares["planted"] = pooled["precision of warnings"]
        save_shares(shares, Path(flags.checkpoint))


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--history", metavar="DIR")
    parser.add_argument("--planted", metavar="DIR")
    parser.add_argument("--seed", type=int, default=0, help="of the mix of changes")
    parser.add_argument("--save_shares", action="store_true", help="for the review page")
    add_model_flags(parser)
    add_llm_flags(parser)
    add_output_flag(parser)
    run_main(main, parser)
