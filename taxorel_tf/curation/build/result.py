"""A built taxonomy as a table, and as the review page takes it."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from taxorel_tf.curation.build.run import Built
from taxorel_tf.curation.features.options import NONE
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.formats.taxonomy.new_writer import write_new
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.review.findings import Candidate, Finding
from taxorel_tf.storage import PathLike, replacing
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

_MESSAGES = {
    "root": "No other term is broader.",
    "unattached": "It fits under no other term, and none fits under it.",
    UNREADABLE: "The model cannot read this term.",
}


def built_table(built: Built) -> pd.DataFrame:
    """A row for each concept, in the order of the list. A joined term is in its concept's row."""
    concepts, joined = _concepts(built)
    parents = [concepts[parent] if parent != NONE else Concept("", "") for parent in built.parent]
    table = pd.DataFrame(
        {
            "id": [concept.id for concept in concepts],
            "term": [concept.term for concept in concepts],
            "definition": [concept.definition for concept in concepts],
            "parent": [parent.id for parent in parents],
            "score": built.score,
            "synonyms": ["|".join(concept.synonyms) for concept in concepts],
            "joined": ["|".join(term.id for term in terms) for terms in joined],
            "verdict": _verdicts(built),
            "read_as": _looked_up(built),
        }
    )
    return table[table["verdict"] != "joined"].reset_index(drop=True)


def write_built(built: Built, path: PathLike, language: str) -> None:
    """Only a plain table has room for the scores."""
    if Path(path).suffix.casefold() in (".tsv", ".csv", ".json", ".jsonl"):
        write_table(built_table(built), path)
        return
    concepts, _ = _concepts(built)
    children = np.flatnonzero(built.parent != NONE)
    links = [(concepts[child].id, concepts[built.parent[child]].id) for child in children]
    with replacing(path) as draft:
        write_new(
            [concepts[index] for index in np.unique(built.stands_for)], links, draft, language
        )


def built_taxonomy(built: Built, source: str) -> Taxonomy:
    """Every term is a concept, so that a reviewer can part two that were joined."""
    children = np.flatnonzero(built.parent != NONE)
    edges = np.column_stack([children, built.parent[children]])
    return Taxonomy(list(built.terms), edges, source=source)


def built_findings(built: Built, taxonomy: Taxonomy) -> list[Finding]:
    terms = built.terms
    alternatives: list[list[Candidate]] = [[] for _ in terms]
    for child, parent, score, _ in built.alternatives.itertuples(index=False):
        alternatives[child].append(Candidate(terms[parent].id, terms[parent].term, score))
    others = np.where(built.parent == NONE, built.stands_for, built.parent).tolist()
    readings = [text and f"It was read as: {text.rstrip('.')}." for text in _looked_up(built)]
    return [
        Finding.about(
            taxonomy,
            "warning" if verdict in ("unattached", UNREADABLE) else "note",
            "built_edge",
            child=index,
            parent=None if others[index] == index else others[index],
            score=np.nan_to_num(built.score[index]),
            relation="synonym" if verdict == "joined" else "",
            message=f"{_MESSAGES.get(verdict, '')} {readings[index]}".strip(),
            alternatives=tuple(alternatives[index]),
        )
        for index, verdict in enumerate(_verdicts(built))
    ]


def summary(built: Built) -> str:
    names = {"placed": "under a parent", "root": "at the top", "joined": "joined to a synonym"}
    counts = Counter(_verdicts(built)).most_common()
    return "Terms: " + ", ".join(f"{count} {names.get(key, key)}" for key, count in counts)


def _looked_up(built: Built) -> list[str]:
    """The dictionary's definition of each term that took one, since a wrong sense explains much."""
    return ["" if one.source in ("given", "term") else one.definition for one in built.senses]


def _verdicts(built: Built) -> list[str]:
    indices = np.arange(len(built.terms))
    cases = {
        UNREADABLE: ~built.readable,
        "joined": built.stands_for != indices,
        "placed": built.parent != NONE,
        "root": np.isin(indices, built.parent),
    }
    return np.select(list(cases.values()), list(cases), "unattached").tolist()


def _concepts(built: Built) -> tuple[list[Concept], list[list[Concept]]]:
    """Each term with the names of those joined to it, and their definition if it has none."""
    concepts = list(built.terms)
    joined: list[list[Concept]] = [[] for _ in concepts]
    for term, first in zip(built.terms, built.stands_for.tolist(), strict=True):
        if term is not built.terms[first]:
            joined[first].append(term)
            kept = concepts[first]
            names = dict.fromkeys([kept.term, *kept.synonyms, term.term, *term.synonyms])
            definition = kept.definition or term.definition
            concepts[first] = replace(kept, definition=definition, synonyms=tuple(names)[1:])
    return concepts, joined
