"""Changes as commands of the Knowledge Graph Change Language."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from taxorel_tf.review.changes import Change

_CURIE = re.compile(r"\w+:(?!/)[\w.-]+", re.ASCII)


def kgcl(changes: Iterable[Change], predicate: str) -> str:
    return "".join(_commands(change, predicate) for change in changes)


def _commands(change: Change, predicate: str) -> str:
    concept = _node(change.id, change.term)
    old = _node(change.parent, change.parent_term)
    new = _node(change.new_parent, change.new_parent_term)
    predicate = _node(predicate, "")
    delete = f"delete edge {concept} {predicate} {old}\n"
    create = f"create edge {concept} {predicate} {new}\n"
    merge = f"obsolete {concept} with replacement {old}\n"
    return {"add": create, "remove": delete, "move": delete + create, "merge": merge}.get(
        change.action, ""
    )


def _node(key: str, term: str) -> str:
    """KGCL has no escapes, so a name that could close its quotes is written as an encoded id."""
    if _CURIE.fullmatch(key):
        return key
    if key == term and key.isprintable() and not {"'", "\\"} & set(key):
        return f"'{key}'"
    return "<" + re.sub(r'[\s<>"\\\x00-\x1f]', lambda unsafe: quote(unsafe[0]), key) + ">"
