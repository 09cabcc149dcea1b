"""Writes a taxonomy that has no file yet, such as one built from a list: a table, SKOS or OBO."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from taxorel_tf.formats.namespaces import SKOS
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.formats.patching.statements import Text, Triple
from taxorel_tf.formats.patching.xml_spans import without_controls
from taxorel_tf.formats.rdf_output import RDF_SUFFIXES, write_triples
from taxorel_tf.formats.taxonomy import rdf_terms as terms
from taxorel_tf.formats.taxonomy.obo_writer import new_stanza, reference
from taxorel_tf.language.tags import standard_tag
from taxorel_tf.storage import PathLike
from taxorel_tf.taxonomy.concepts import Concept
from taxorel_tf.taxonomy.edits import Link

NEW_SUFFIXES = (".tsv", ".csv", ".json", ".jsonl", ".xlsx", ".obo", *RDF_SUFFIXES)
NAMESPACE = "https://example.org/taxonomy/"

Parents = dict[str, list[str]]


def write_new(
    concepts: Sequence[Concept], links: Sequence[Link], path: PathLike, language: str = ""
) -> dict[str, str]:
    """Write in the format that `path` names. Returns each concept's id there.

    SKOS needs IRIs and OBO needs CURIEs, so other ids give way to placeholders.
    """
    parents: Parents = defaultdict(list)
    for child, parent in links:
        parents[child].append(parent)
    file = Path(path)
    if file.suffix.casefold() == ".obo":
        return _write_obo(concepts, parents, file)
    if file.suffix.casefold() in RDF_SUFFIXES:
        return _write_skos(concepts, parents, file, language)
    rows = [
        (one.id, one.term, one.definition, parent, "|".join(one.synonyms))
        for one in concepts
        for parent in parents[one.id] or [""]
    ]
    table = pd.DataFrame(rows, columns=["id", "term", "definition", "parent", "synonyms"])
    (_write_workbook if file.suffix.casefold() == ".xlsx" else write_table)(table, file)
    return {concept.id: concept.id for concept in concepts}


def _write_workbook(table: pd.DataFrame, path: PathLike) -> None:
    import openpyxl

    book = openpyxl.Workbook()
    for number, row in enumerate([table.columns, *table.to_numpy().tolist()], 1):
        for column, text in enumerate(row, 1):
            if text:  # as a string, also where it starts like a formula
                book.active.cell(number, column, without_controls(text)).data_type = "s"
    book.save(Path(path))


def _write_obo(concepts: Sequence[Concept], parents: Parents, path: Path) -> dict[str, str]:
    are_curies = all(re.fullmatch(r"\w+:[\w.-]+", one.id) for one in concepts)
    ids = {one.id: one.id if are_curies else f"NEW:{at:07}" for at, one in enumerate(concepts, 1)}
    references = {one.id: reference(ids[one.id], one.term) for one in concepts}
    stanzas = [
        new_stanza(one, ids[one.id], [("is_a", references[up]) for up in parents[one.id]])
        for one in concepts
    ]
    path.write_text("".join(["format-version: 1.2", *stanzas, "\n"]), "utf-8", newline="")
    return ids


def _write_skos(
    concepts: Sequence[Concept], parents: Parents, path: Path, language: str
) -> dict[str, str]:
    are_iris = all(re.fullmatch(r"(https?|urn):[^\s<>\"{}|^`\\]+", one.id) for one in concepts)
    ids = {one.id: one.id if are_iris else NAMESPACE + quote(one.id, safe="") for one in concepts}
    triples: list[Triple] = []
    for one in concepts:
        texts = [(terms.LABELS[0], one.term), *((terms.SYNONYMS[0], name) for name in one.synonyms)]
        texts += [(terms.DEFINITIONS[0], one.definition)] * bool(one.definition)
        key, tag = ids[one.id], standard_tag(one.language) or language
        triples.append((key, terms.TYPE, terms.CONCEPT))
        triples += [(key, predicate, Text(text, tag)) for predicate, text in texts]
        triples += [(key, terms.BROADER, ids[parent]) for parent in parents[one.id]]
    write_triples(triples, path, {"skos": SKOS} | ({} if are_iris else {"": NAMESPACE}))
    return ids
