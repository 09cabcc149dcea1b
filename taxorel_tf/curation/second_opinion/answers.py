"""What an answer may be. Nothing else in a reply is read."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from taxorel_tf.curation.second_opinion.questions import NO_CHOICE, Question

_REASON_CHARACTERS = 240


class Answer(NamedTuple):
    """`choice` is the letter of a candidate, or `NO_CHOICE`."""

    reason: str
    choice: str
    percent: int


def answer_schema(questions: Sequence[Question]) -> dict[str, Any]:
    """A JSON Schema with which a server can keep its model to valid answers."""

    def answer(question: Question) -> dict[str, Any]:
        return _object(
            reason={"type": "string", "maxLength": _REASON_CHARACTERS},
            choice={"type": "string", "enum": [*question.candidates, NO_CHOICE]},
            percent={"type": "integer", "minimum": 0, "maximum": 100},
        )

    return _object(**{str(number): answer(one) for number, one in enumerate(questions, 1)})


def read_answers(reply: str, questions: Sequence[Question]) -> list[Answer | None]:
    """Each question's answer, or None where the reply has no valid one."""
    # Without a schema, models think aloud first and put their JSON in a code fence.
    reply = reply.rpartition("</think>")[2] if not reply.startswith("{") else reply
    try:
        answers = json.JSONDecoder().raw_decode(reply, reply.index("{"))[0]
    except (ValueError, RecursionError):
        answers = {}
    return [_valid(answers.get(str(number)), one) for number, one in enumerate(questions, 1)]


def one_line(text: str) -> str:
    """A server's text, made safe for a terminal and a cell of a table."""
    shown = "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)
    return " ".join(shown.split())[:_REASON_CHARACTERS]


def _valid(answer: object, question: Question) -> Answer | None:
    match answer:
        case {"reason": str(reason), "choice": str(choice), "percent": percent}:
            is_offered = choice in question.candidates or choice == NO_CHOICE
            if is_offered and type(percent) is int and 0 <= percent <= 100:
                return Answer(one_line(reason), choice, percent)
    return None


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}
