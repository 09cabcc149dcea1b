"""Decisions about concepts that are named by their terms, and what `apply` makes of them."""

import difflib
import json
from pathlib import Path

import taxorel_tf
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.taxonomy.edits import links_of

FILES = Path(__file__).parent / "fixtures" / "apply"
_KINDS = {
    "move": "doubtful_edge",
    "remove": "redundant_edge",
    "add": "missing_edge",
    "merge": "duplicate_term",
    "create": "new_term",
    "synonym": "known_term",
}


def decision(ids, action, term, *others, **fields):
    """("move", child, old, new), ("add" | "create", child, new) or (another, child, old)."""
    old, new = ("", *others) if action in ("add", "create") else (*others, "")[:2]
    record = {"kind": _KINDS[action], "verdict": "accept", "id": ids.get(term, term), "term": term}
    record |= {"parent": ids.get(old, old), "parent_term": old}
    if new:
        children = [{"id": ids[one], "term": one} for one in fields.pop("children", ())]
        record["choice"] = {"id": ids.get(new, new), "term": new, "children": children}
        record["choice"]["is_new"] = fields.pop("under_new", False)
    return record | fields


def write_decisions(path, taxonomy, changes, **header):
    """A change may end in a dict of further fields."""
    ids = {concept.term: concept.id for concept in taxonomy.concepts}
    records = [
        decision(ids, *one[:-1], **one[-1]) if isinstance(one[-1], dict) else decision(ids, *one)
        for one in changes
    ]
    path.write_text(json.dumps({"format_version": 2, "decisions": records, **header}))
    return path


class Applied:
    def __init__(self, source, folder, *changes, name=None, job="audit", **reading):
        self.source, self.output = source, folder / (name or f"new-{source.name}")
        self.before = read_taxonomy(source, needs_edges=False, **reading)
        self.decisions = write_decisions(folder / "decisions.json", self.before, changes, job=job)
        self.table = taxorel_tf.apply(source, self.decisions, self.output, **reading)
        self.after = read_taxonomy(self.output, needs_edges=False, **reading)

    @property
    def statuses(self):
        return self.table["status"].tolist()

    @property
    def diff(self):
        """The lines that went and came, byte for byte but for the line end."""
        old, new = (one.read_bytes().decode().split("\n") for one in (self.source, self.output))
        lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return [line.removesuffix("\r") for line in lines if not line.startswith("@@")]


def edges_by_term(taxonomy):
    terms = {concept.id: concept.term for concept in taxonomy.concepts}
    return {(terms[child], terms.get(parent, parent)) for child, parent in links_of(taxonomy)}
