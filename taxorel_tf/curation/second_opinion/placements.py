"""A second opinion on the parents that `place` proposes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from taxorel_tf.curation.second_opinion.asking import ask
from taxorel_tf.curation.second_opinion.columns import with_opinions
from taxorel_tf.curation.second_opinion.endpoint import LanguageModel
from taxorel_tf.curation.second_opinion.questions import RATE_CHOICE, QuestionWriter, instructions
from taxorel_tf.review.findings import SecondOpinion
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy


def reconsider_placements(
    table: pd.DataFrame, taxonomy: Taxonomy, terms: Sequence[Concept], llm: LanguageModel
) -> pd.DataFrame:
    """`place`'s table, in which `llm` has chosen among the parents of the least certain terms.

    Its choice moves up to rank 1, and that row gets its opinion. The scores stay as they were.
    """
    table = table.reset_index(drop=True)
    # By term too, since a new term may have the id of an existing concept.
    new = {(term.id, term.term): term for term in terms}
    known = new | {(concept.id, concept.term): concept for concept in taxonomy.concepts}
    ranked = table[table["rank"].notna() & (table["verdict"] != "already_there")]
    groups = [rows for _, rows in ranked.groupby(["id", "term"], sort=True)]
    asked = sorted(groups, key=lambda rows: rows["score"].iloc[0])[: llm.limit]

    writer, questions = QuestionWriter(taxonomy), []
    for rows in asked:
        term = new[rows["id"].iloc[0], rows["term"].iloc[0]]
        parents = [known[key] for key in zip(rows["parent"], rows["parent_term"], strict=True)]
        questions.append(writer.question(term, parents, repr(term.term)))
    answered = ask(llm, instructions(taxonomy, RATE_CHOICE), questions, noun="terms")

    order = np.arange(len(table))
    opinions: list[SecondOpinion | None] = [None] * len(table)
    for rows, opinion in zip(asked, answered, strict=True):
        if opinion:
            is_other = (rows["parent"] != opinion.choice) | (
                rows["parent_term"] != opinion.choice_term
            )
            order[rows.index] = is_other.sort_values(kind="stable").index
            opinions[rows.index[0]] = opinion
    reordered = table.iloc[order].reset_index(drop=True).assign(rank=table["rank"])
    return with_opinions(reordered, opinions, always=True)
