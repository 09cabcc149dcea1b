"""Section 4.4 of the first paper: what kind each error is, and which phrase moves its score."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from taxorel_tf.evaluation.measures import Task, decisions
from taxorel_tf.language.rules import Language
from taxorel_tf.language.text import lookup_key
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.scoring import Model

# A variant is a row of the table with one side's definition replaced.
Variant = tuple[int, str, str, str]  # row, side, definition, what changed

_SENSES_TRIED, _PHRASES_TRIED = 8, 24
_NO_RELATION = {"unrelated", "random", "false", "not_is_a", "0", "no", "none", "other", "negative"}
_REVERSED = {"has_kind", "hyponym"}
_WORD = r"[^\s,;:().、。，；：（）،؛]+"


def analyze(
    model: Model, pairs: pd.DataFrame, *, positive: str | None = None, all_pairs: bool = False
) -> pd.DataFrame:
    """A row for each error, the commonest kind first; with `all_pairs`, right answers too."""
    task = Task.of(model, pairs, positive)
    predictions, probabilities = model.score(task.pairs)
    probabilities = probabilities @ task.regrouping
    table = predictions.assign(
        label=task.pairs["label"],
        target=task.targets,
        is_right=decisions(probabilities) == task.targets,
        score=probabilities[np.arange(len(task.targets)), task.targets],
        is_false_is_a=task.labels.is_a[probabilities.argmax(axis=1)]
        > task.labels.is_a[task.targets],
        is_reversed=_is_reversed(task),
    )
    for side in "xy":  # a prepared file says where its definitions came from
        if (source := f"{side}_source") in task.pairs:
            table[source] = table[source].mask(
                (table[source] == "given") & (task.pairs[source] != ""), task.pairs[source]
            )
    if not all_pairs:
        table = table[~table["is_right"]]

    omissions = _rescored(model, task, table, _omissions(table, model.language))
    moved = omissions.loc[omissions["change"].abs().groupby(omissions["row"]).idxmax()].set_index(
        "row"
    )
    senses = _rescored(model, task, table, _other_senses(model, table[~table["is_right"]]))
    better = senses[senses["is_right"]].sort_values("change").groupby("row").last()
    table = table.assign(
        phrase=moved["what"],
        phrase_side=moved["side"],
        change_without_phrase=moved["change"],
        better_definition=better["what"],
    )
    table["kind"] = _kinds(table, omissions.loc[omissions["is_right"], "row"])
    table["size"] = table.groupby("kind")["kind"].transform("size").mask(table["is_right"], 0)
    ordered = table.sort_values(["size", "kind", "score"], ascending=[False, True, True])
    explained = ["phrase", "phrase_side", "change_without_phrase", "better_definition"]
    return ordered[["kind", "x", "y", "label", *predictions.columns[2:], *explained]].reset_index(
        drop=True
    )


def _kinds(table: pd.DataFrame, mended_by_omission: pd.Series) -> np.ndarray:
    """The first of these that applies."""
    names_a_relation = ~table["label"].str.casefold().isin(_NO_RELATION)
    kinds = {
        "correct": table["is_right"],
        UNREADABLE: table["relation"] == UNREADABLE,
        "reversed": table["is_false_is_a"] & table["is_reversed"],
        "other_relation": table["is_false_is_a"] & names_a_relation,
        "no_definition": (table["x_source"] == "term") | (table["y_source"] == "term"),
        "wrong_sense": table["better_definition"].notna(),
        "misleading_phrase": table.index.isin(mended_by_omission),
    }
    return np.select(
        [np.asarray(applies, bool) for applies in kinds.values()], list(kinds), "unexplained"
    )


def _is_reversed(task: Task) -> np.ndarray:
    """Whether the label, or another row, says that y is a kind of x."""
    x, y = (task.pairs[side].map(lookup_key).to_numpy() for side in "xy")
    is_a = task.labels.is_a[task.targets] > 0
    known = set(zip(y[is_a], x[is_a], strict=True))
    listed = np.array([pair in known for pair in zip(x, y, strict=True)])
    return listed | task.pairs["label"].str.casefold().isin(_REVERSED).to_numpy()


def _omissions(table: pd.DataFrame, language: Language) -> Iterator[Variant]:
    # A phrase is any words that open it, and then up to four others.
    openers = "|".join(map(re.escape, sorted(language.phrase_openers))) or "(?!)"
    phrases = re.compile(rf"(?:\b(?:{openers}) +)*{_WORD}(?: +(?!(?:{openers})\b){_WORD}){{0,3}}")
    for side in "xy":
        for row, definition in table[f"{side}_definition"].items():
            for phrase in list(phrases.finditer(definition))[:_PHRASES_TRIED]:
                rest = " ".join((definition[: phrase.start()] + definition[phrase.end() :]).split())
                if re.search(r"\w", rest):
                    yield row, side, rest, phrase[0]


def _other_senses(model: Model, table: pd.DataFrame) -> Iterator[Variant]:
    """A definition of the user's own is never second-guessed."""
    for side in "xy":
        looked_up = table[table[f"{side}_source"].isin([s.name for s in model.dictionary.sources])]
        senses = model.dictionary.senses(looked_up[side], _SENSES_TRIED)
        for row, term, used in looked_up[[side, f"{side}_definition"]].itertuples():
            others = (sense.definition for sense in senses[term] if sense.source != "term")
            yield from ((row, side, other, other) for other in others if other != used)


def _rescored(
    model: Model, task: Task, table: pd.DataFrame, variants: Iterable[Variant]
) -> pd.DataFrame:
    """How far each variant moves the probability of the true label, and whether that then wins."""
    tried = pd.DataFrame(list(variants), columns=["row", "side", "definition", "what"])
    before = table.loc[tried["row"]].reset_index(drop=True)
    pairs = before[["x", "y"]].copy()
    for side in "xy":
        column = f"{side}_definition"
        pairs[column] = before[column].mask(tried["side"] == side, tried["definition"])
    probabilities = model.probabilities(pairs) @ task.regrouping
    targets = before["target"].to_numpy()
    return tried.assign(
        change=probabilities[np.arange(len(tried)), targets] - before["score"],
        is_right=decisions(probabilities) == targets,
    )
