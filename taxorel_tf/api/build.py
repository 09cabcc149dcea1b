"""Building a taxonomy from a flat list."""

import logging
from os import PathLike as AnyPath
from typing import Unpack

import pandas as pd

from taxorel_tf.api.loading import ModelLike, model_for
from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.outputs import check_output
from taxorel_tf.formats.taxonomy import ReadOptions, TermsLike, read_terms
from taxorel_tf.formats.taxonomy.new_writer import NEW_SUFFIXES
from taxorel_tf.storage import PathLike, refuse_to_overwrite


def build(
    terms: TermsLike,
    *,
    root: str | None = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    decisions: PathLike | None = None,
    checkpoint: ModelLike = None,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Arrange terms into a taxonomy: join the synonyms, and give each concept its direct parent.

    Args:
        terms: A list or glossary, as a file, a DataFrame or strings. Any edges in it are ignored.
        root: The id or term under which all the others go. Without it there may be several
            roots, and a term that fits nowhere is left unattached.
        output: A file to write: the table, a workbook, SKOS or OBO, as its extension says.
        report: An HTML page to write, on which to browse and correct the tree.
        decisions: A file saved from an earlier page, whose corrections the new page keeps.
        checkpoint: A model's folder, or a loaded model; by default the one for the language.
        **reading: `language`, `columns`, `sheet` and `encoding`, as for `read_taxonomy`.

    Returns:
        A taxonomy table with no cycles: `id`, `term`, `definition` and `parent`; the `score` of
        the edge, which is the chance that it is right; `synonyms`; the ids of the terms that were
        `joined` to this one; a `verdict`: "placed", "root", "unattached" or "unreadable"; and
        `read_as`, the dictionary's definition that was used for a term without one of its own.

    >>> from taxorel_tf import Dictionary, load
    >>> model = load(dictionary=Dictionary(wordnet=False))
    >>> table = build(["animal", "dog", "hunting dog", "Dogs"], root="animal", checkpoint=model)
    >>> table[["term", "parent", "synonyms"]].to_numpy().tolist()
    [['animal', '', ''], ['dog', 'animal', 'Dogs'], ['hunting dog', 'dog', '']]
    """
    from taxorel_tf.curation.build.result import (
        built_findings,
        built_table,
        built_taxonomy,
        summary,
        write_built,
    )
    from taxorel_tf.curation.build.run import build_taxonomy
    from taxorel_tf.curation.build.terms import distinct_terms, find_root
    from taxorel_tf.curation.encodings import Encoder
    from taxorel_tf.curation.features.options import NONE
    from taxorel_tf.review.decisions_file import read_review

    if decisions is not None and report is None:
        raise TaxorelError("decisions are for a new review page; `apply` makes a taxonomy of them")
    earlier = read_review(decisions, job="build")
    file = terms if isinstance(terms, str | AnyPath) else None
    source = str(file or "terms")
    concepts = distinct_terms(read_terms(terms, **reading), source)
    check_output(output, [file, decisions, report], also=NEW_SUFFIXES)
    if report is not None:
        refuse_to_overwrite(report, [file, decisions])
    model = model_for(concepts, checkpoint=checkpoint, language=reading.get("language"))
    top = NONE if root is None else find_root(concepts, str(root), model.language, source)

    built = build_taxonomy(concepts, Encoder(model), top)
    logging.getLogger(__name__).info(summary(built))
    if report is not None:
        from taxorel_tf.review.page import write_page

        tree = built_taxonomy(built, source)
        write_page(
            report, built_findings(built, tree), tree, job="build", earlier=earlier, reading=reading
        )
    if output is not None:
        write_built(built, output, model.language.code)
    return built_table(built)
