"""The edit that an accepted finding asks for, as a table row and in KGCL."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import pandas as pd

from taxorel_tf.formats.outputs import check_output, write_table
from taxorel_tf.review.decisions import Decision, read_review
from taxorel_tf.review.findings import Finding
from taxorel_tf.storage import PathLike, replacing

Action = Literal["add", "remove", "move", "merge", "place"]

_SENTENCES: dict[Action, str] = {
    "add": "Put {term} under {new}",
    "remove": "Take {term} from under {old}",
    "move": "Move {term} from {old} to {new}",
    "merge": "Merge {term} into {old}",
    "place": "Find a parent for {term}",
}
_CURIE = re.compile(r"\w+:(?!/)[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Change:
    """`parent` is the one that the concept leaves or is merged into; `new_parent` it gains."""

    action: Action
    id: str
    term: str
    parent: str = ""
    parent_term: str = ""
    new_parent: str = ""
    new_parent_term: str = ""

    @classmethod
    def of(cls, finding: Finding) -> "Change":
        concept = finding.id, finding.term
        old = finding.parent, finding.parent_term
        new = finding.suggested_parent, finding.suggested_parent_term
        if finding.kind in ("missing_edge", "orphan"):
            gained = new if finding.suggested_parent else old
            return cls("add" if gained[0] else "place", *concept, "", "", *gained)
        if finding.suggested_parent not in ("", finding.parent):
            return cls("move", *concept, *old, *new)
        is_same = finding.kind == "duplicate_term" or finding.relation == "synonym"
        return cls("merge" if is_same else "remove", *concept, *old)

    @property
    def sentence(self) -> str:
        """The change in words; namesakes are told apart by their ids."""
        ids = self.id, self.parent, self.new_parent
        terms = self.term, self.parent_term, self.new_parent_term
        concept, old, new = (
            f"“{term}” ({key})" if term and terms.count(term) > 1 else f"“{term or key}”"
            for key, term in zip(ids, terms, strict=True)
        )
        return _SENTENCES[self.action].format(term=concept, old=old, new=new)

    def kgcl(self, predicate: str) -> str:
        """One command a line. A move is two, as KGCL's parsers disagree on `move`.

        >>> Change("add", "FOOD:7", "rye bread", "", "", "bread", "bread").kgcl("skos:broader")
        "create edge FOOD:7 skos:broader 'bread'\\n"
        """
        concept = _node(self.id, self.term)
        old = _node(self.parent, self.parent_term)
        new = _node(self.new_parent, self.new_parent_term)
        predicate = _node(predicate, "")
        delete = f"delete edge {concept} {predicate} {old}\n"
        create = f"create edge {concept} {predicate} {new}\n"
        return {
            "add": create,
            "remove": delete,
            "move": delete + create,
            "merge": f"obsolete {concept} with replacement {old}\n",
            "place": "",
        }[self.action]


def _node(key: str, term: str) -> str:
    """KGCL has no escapes, so a name that could close its quotes is written as an encoded id."""
    if _CURIE.fullmatch(key):
        return key
    if key == term and key.isprintable() and not {"'", "\\"} & set(key):
        return f"'{key}'"
    return "<" + re.sub(r'[\s<>"\\\x00-\x1f]', lambda unsafe: quote(unsafe[0]), key) + ">"


def accepted_changes(decisions: Iterable[Decision]) -> list[Change]:
    """The distinct changes: a cycle and a doubtful edge may ask for the same one."""
    accepted = (decision.finding for decision in decisions if decision.verdict == "accept")
    return list(dict.fromkeys(map(Change.of, accepted)))


def changes_table(changes: Iterable[Change]) -> pd.DataFrame:
    return pd.DataFrame(map(vars, changes), columns=[field.name for field in fields(Change)])


def write_changes(
    decisions: PathLike, path: PathLike | None, *, predicate: str | None = None
) -> None:
    """Write what a decisions file accepts: KGCL to a `.kgcl` file, and otherwise a table."""
    check_output(path, [decisions], also=[".kgcl"])
    review = read_review(decisions)
    changes = accepted_changes(review.decisions)
    if path is None or Path(path).suffix.casefold() != ".kgcl":
        write_table(changes_table(changes), path)
        return
    commands = (change.kgcl(predicate or review.predicate) for change in changes)
    with replacing(path) as draft:
        draft.write_text("".join(commands), encoding="utf-8")
