"""The sentences of the corpus files, and samples of them that fit a budget."""

import heapq
import random
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from taxorel_tf.formats.corpora import read_sentences
from taxorel_tf.models.settings import Settings

Item = TypeVar("Item")


def sentences(settings: Settings) -> Iterator[str]:
    for path in settings.corpus:
        yield from read_sentences(path)


def even_sample(
    items: Iterable[Item], budget: int, *, seed: int, size: Callable[[Item], int] = lambda _: 1
) -> list[Item]:
    """A random sample, in order, whose sizes add up to at most `budget`. No more is held."""
    draw = random.Random(seed).random
    kept: list[tuple[float, int, Item]] = []
    total, bar = 0, 0.0
    for index, item in enumerate(items):
        # Without the bar, small late items would fill the gaps that large ones leave.
        if (priority := draw()) >= bar:
            heapq.heappush(kept, (priority, index, item))
            total += size(item)
        while total > budget:
            bar, _, dropped = heapq.heappop(kept)
            total -= size(dropped)
    return [item for _, _, item in sorted(kept, key=lambda entry: entry[1])]
