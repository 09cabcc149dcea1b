"""How well `place` finds the parents that curators chose, beside simpler methods.

    python benchmarks/placement.py --tasks=DIR/history/test
    python benchmarks/placement.py --tasks=DIR/languages --validation=0
    python benchmarks/placement.py --nesting=DIR/history/test
    python benchmarks/placement.py --verdicts=DIR/taxonomies/google-products.txt

A task is any folder under --tasks with taxonomy.tsv, new_terms.tsv and gold.tsv, as
data_prep/cut_history.py writes them. With --validation, leaves are held out of taxonomy.tsv and
the other two files are not opened: tune on that only.

--nesting holds out concepts of every depth, to see whether they get their children back.
--verdicts places the model-labelled terms of place_verdicts.tsv in Google's product taxonomy, and
terms of one department in a small branch of another.
"""

import logging
from argparse import Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from place_examples import branches
from placement_tasks import Task, leaves_held_out, read_task, read_tsv, share_held_out, task_folders

import taxorel_tf
from taxorel_tf.api.loading import model_for
from taxorel_tf.cli.commands import add_output_flag
from taxorel_tf.cli.llm_flags import add_llm_flags, llm_from
from taxorel_tf.cli.model_flags import add_model_flags, model_from
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.encoded_taxonomy import EncodedTaxonomy
from taxorel_tf.formats.outputs import check_output, write_table
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.graph import Graph

RANKS, SURE, VOTE_TEMPERATURE, BRANCHES = 10, 0.9, 0.05, 12

Place = Callable[..., pd.DataFrame]
Measures = dict[str, float]


def right_ranks(placements: pd.DataFrame, gold: pd.DataFrame) -> pd.Series:
    """For each of gold's terms, the rank of its first right parent, or infinity."""
    ranks = placements.merge(gold[["id", "parent"]]).groupby("id")["rank"].min().astype(float)
    return ranks.reindex(gold["id"].unique(), fill_value=np.inf)


def baseline_measures(task: Task, model: taxorel_tf.Model) -> Measures:
    """Each scores every concept of the taxonomy, with no shortlist."""
    encoder = Encoder(model_for(task.taxonomy, task.terms, checkpoint=model))
    encoded = EncodedTaxonomy(task.taxonomy, encoder, task.terms)
    meaning, new, size = (
        encoded.encodings["meaning"].astype(np.float32),
        encoded.new_rows,
        encoded.size,
    )
    cosines, measures = meaning[new] @ meaning[:size].T, {}
    for name, scores in (
        ("cosine", cosines),
        ("vote", np.exp(cosines / VOTE_TEMPERATURE) @ encoded.up[:size, :size]),
        ("child · parent", encoded.roles["child"][new] @ encoded.as_parents.T),
    ):
        rows = [
            (term.id, rank, task.taxonomy.concepts[index].id)
            for term, best in zip(task.terms, np.argsort(-scores)[:, :RANKS], strict=True)
            for rank, index in enumerate(best, 1)
        ]
        ranked = pd.DataFrame(rows, columns=["id", "rank", "parent"])
        measures[f"MRR@10, {name}"] = (1 / right_ranks(ranked, task.gold)).mean()
    return measures


def place_measures(task: Task, place: Place) -> Measures:
    placements = place(task.taxonomy, terms=task.terms, top_k=RANKS)
    ranks = right_ranks(placements[~placements["parent_is_new"]], task.gold)
    first = placements.drop_duplicates("id").set_index("id").loc[ranks.index]
    is_sure = first["score"] > SURE
    return {
        "MRR@10, place": (1 / ranks).mean(),
        "first parent right": (ranks == 1).mean(),
        "its mean score": first["score"].mean(),
        f"terms above {SURE}": is_sure.sum(),
        f"right above {SURE}": (ranks[is_sure] == 1).mean(),
        "called no_good_parent": (first["verdict"] == "no_good_parent").mean(),
        "called already_there": (first["verdict"] == "already_there").mean(),
        "put under a new term": first["parent_is_new"].mean(),
        "terms": len(ranks),
    }


def nesting_measures(whole: Taxonomy, place: Place) -> Measures:
    """Of the edges up to a held-out concept: a proposal is right if it is an ancestor's."""
    taxonomy, terms, _ = share_held_out(whole, np.random.default_rng(0))
    rows = place(taxonomy, terms=terms, top_k=1)
    moved = rows.assign(child=rows["children"].str.split("|")).explode("child").query("child != ''")
    under_new = rows.loc[rows["parent_is_new"], ["id", "parent"]].to_numpy().tolist()
    pairs = [*moved[["child", "id"]].to_numpy().tolist(), *under_new]
    proposed = np.array([[whole.indices[end] for end in pair] for pair in pairs], int).reshape(
        -1, 2
    )
    is_wanted = np.isin(whole.edges[:, 1], [whole.indices[term.id] for term in terms])
    wanted = set(map(tuple, whole.edges[is_wanted]))
    return {
        "proposed": len(proposed),
        "precision": Graph.of(whole).is_under(*proposed.T).mean(),
        "recall": len(wanted.intersection(map(tuple, proposed))) / len(wanted),
    }


def verdict_measures(taxonomy: Taxonomy, place: Place) -> Measures:
    labelled = read_tsv(Path(__file__).with_name("place_verdicts.tsv"))
    found = place(taxonomy, terms=labelled["term"].tolist(), top_k=1)
    is_there = labelled["verdict"] == "already_there"
    own, foreign = [], []
    for (small, terms, _), outside in branches(taxonomy, BRANCHES, np.random.default_rng(0)):
        verdicts = place(small, terms=[*terms, *outside], top_k=1)["verdict"].tolist()
        own += verdicts[: len(terms)]
        foreign += verdicts[len(terms) :]
    return {
        "synonyms found": (found["existing_term"] == labelled["existing"])[is_there].mean(),
        "new terms called already_there": (found["verdict"] == "already_there")[~is_there].mean(),
        "foreign terms found": foreign.count("no_good_parent") / len(foreign),
        "own terms called no_good_parent": own.count("no_good_parent") / len(own),
    }


def main(flags: Namespace) -> None:
    check_output(flags.output)
    logging.getLogger("taxorel_tf").setLevel(logging.WARNING)
    model, columns = model_from(flags), {}
    place = partial(taxorel_tf.place, checkpoint=model, llm=llm_from(flags))
    if flags.verdicts:
        columns[flags.verdicts.stem] = verdict_measures(read_taxonomy(flags.verdicts), place)
    for name, folder in task_folders(flags.nesting).items() if flags.nesting else ():
        columns[name] = nesting_measures(read_taxonomy(folder / "taxonomy.tsv"), place)
    for name, folder in task_folders(flags.tasks).items() if flags.tasks else ():
        if flags.validation is None:
            task = read_task(folder)
        else:
            random = np.random.default_rng(flags.validation)
            task = leaves_held_out(read_taxonomy(folder / "taxonomy.tsv"), random)
        columns[name] = baseline_measures(task, model) | place_measures(task, place)
    table = pd.DataFrame(columns)
    if len(columns) > 1:
        table["mean"] = table.mean(axis=1)
    write_table(table.round(3).reset_index(names="measure"), flags.output)


if __name__ == "__main__":
    parser = Parser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    jobs = parser.add_mutually_exclusive_group(required=True)
    jobs.add_argument("--tasks", type=Path, metavar="DIR")
    jobs.add_argument("--nesting", type=Path, metavar="DIR")
    jobs.add_argument("--verdicts", type=Path, metavar="FILE")
    parser.add_argument("--validation", type=int, metavar="SEED", help="use no test data")
    add_model_flags(parser)
    add_llm_flags(parser)
    add_output_flag(parser)
    run_main(main, parser)
