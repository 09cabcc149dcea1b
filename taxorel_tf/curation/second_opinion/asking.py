"""Getting questions answered: from the cache, or in batches that run side by side."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from multiprocessing.pool import ThreadPool

from tqdm import tqdm

from taxorel_tf.array_cache import ArrayCache
from taxorel_tf.curation.second_opinion.answers import Answer, answer_schema, read_answers
from taxorel_tf.curation.second_opinion.client import Client, OutageError, RequestError, SetupError
from taxorel_tf.curation.second_opinion.endpoint import LanguageModel
from taxorel_tf.curation.second_opinion.questions import Question, as_message
from taxorel_tf.errors import TaxorelError
from taxorel_tf.review.findings import SecondOpinion
from taxorel_tf.storage import cache_folder

_CACHE_NAME = "second-opinions-1.sqlite"
# Requests in a row that may fail, each after its retries, before the rest are given up.
_MAX_OUTAGES = 3
_MAX_NAMED = 200
_BAD_ANSWER = RequestError("the answer was not valid")

log = logging.getLogger(__name__)


def ask(
    llm: LanguageModel, instructions: str, questions: Sequence[Question], *, noun: str
) -> list[SecondOpinion | None]:
    """Each question's opinion, or None where none could be had; those are named in the log."""
    run = _Run(llm, instructions, questions)
    unasked = [index for index, answer in enumerate(run.answers) if answer is None]
    batches = [unasked[at : at + llm.batch_size] for at in range(0, len(unasked), llm.batch_size)]
    size = sum(len(instructions + as_message([questions[i] for i in batch])) for batch in batches)
    if not batches:
        log.info("Nothing is sent to %s. Cached opinions: %d", llm.url, len(questions))
    else:
        # A warning, so that a Python caller who has not set up logging is told too.
        log.warning(
            f"Asking {llm.model} at {llm.url} about {len(unasked):,} {noun}. "
            f"Requests: {len(batches):,}. Characters: {size:,}. "
            f"Cached opinions: {len(questions) - len(unasked):,}."
        )
        with closing(Client(llm)) as client:
            run.send(client, batches)
            # Alone, so that one hard or hostile text does not cost its batch-mates their answers.
            run.send(client, [[i] for i, why in run.failures.items() if type(why) is RequestError])
    run.report_failures(noun)
    return [_opinion(llm, *pair) for pair in zip(run.answers, questions, strict=True)]


class _Run:
    def __init__(
        self, llm: LanguageModel, instructions: str, questions: Sequence[Question]
    ) -> None:
        self._llm, self._instructions, self._questions = llm, instructions, questions
        namespace = json.dumps([llm.url, llm.model, instructions])
        self._cache = ArrayCache(cache_folder() / _CACHE_NAME, namespace)
        self._keys = [as_message([question]).encode() for question in questions]
        self.answers = [
            Answer(*json.loads(stored)) if stored else None
            for stored in self._cache.get(self._keys)
        ]
        self.failures: dict[int, RequestError] = {}
        self._outages = 0
        self._stopped_by: RequestError | None = None

    def send(self, client: Client, batches: list[list[int]]) -> None:
        if not batches:
            return
        # Unlike an executor's, this pool's threads do not hold up the exit after Ctrl-C.
        with ThreadPool(min(self._llm.workers, len(batches))) as pool:
            done = pool.imap_unordered(lambda batch: self._send_batch(client, batch), batches)
            for _ in tqdm(done, "Asking", len(batches), unit=" requests", disable=None):
                pass

    def report_failures(self, noun: str) -> None:
        if isinstance(self._stopped_by, SetupError) and not any(self.answers):
            raise TaxorelError(f"{self._llm.url}: {self._stopped_by}")
        names = defaultdict(list)
        for index, why in sorted(self.failures.items()):
            names[str(why)].append(self._questions[index].name)
        for cause, failed in names.items():
            more = len(failed) - _MAX_NAMED
            listed = "; ".join(failed[:_MAX_NAMED]) + (f"; and {more:,} more" if more > 0 else "")
            log.warning("Not judged (%d %s); %s: %s", len(failed), noun, cause, listed)
        if names:
            log.warning("The same command asks again about only those %s", noun)

    def _send_batch(self, client: Client, batch: list[int]) -> None:
        questions = [self._questions[index] for index in batch]
        try:
            reply = self._complete(client, questions)
        except RequestError as error:
            self.failures.update(dict.fromkeys(batch, error))
            return
        valid = {}
        for index, answer in zip(batch, read_answers(reply, questions), strict=True):
            self.answers[index] = answer
            if answer is None:
                self.failures[index] = _BAD_ANSWER
            else:
                self.failures.pop(index, None)
                valid[self._keys[index]] = json.dumps(answer).encode()
        self._cache.put(valid)  # now, so that a run that is killed keeps what it has paid for

    def _complete(self, client: Client, questions: list[Question]) -> str:
        if self._stopped_by:
            raise self._stopped_by.with_traceback(None)
        message, schema = as_message(questions), answer_schema(questions)
        try:
            reply = client.complete(self._instructions, message, schema)
        except (OutageError, SetupError) as error:
            self._outages += 1
            if isinstance(error, SetupError) or self._outages >= _MAX_OUTAGES:
                self._stopped_by = error
            raise
        self._outages = 0
        return reply


def _opinion(llm: LanguageModel, answer: Answer | None, question: Question) -> SecondOpinion | None:
    if answer is None:
        return None
    chosen = question.candidates.get(answer.choice)
    choice, term = (chosen.id, chosen.term) if chosen else ("", "")
    return SecondOpinion(llm.model, answer.percent / 100, choice, term, answer.reason)
