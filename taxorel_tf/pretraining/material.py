"""From the sources to all that a run trains and validates on."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from taxorel_tf.models.labels import RELATIONS
from taxorel_tf.pretraining.entries import Entries
from taxorel_tf.pretraining.left_out import LeftOut
from taxorel_tf.pretraining.plan import Plan
from taxorel_tf.pretraining.relations import Corpus
from taxorel_tf.pretraining.sampling import Mix, Sampler
from taxorel_tf.pretraining.sources import Source, sample_of

# A file in n languages gives n to this power times as many concepts as one in a single language.
_TRANSLATIONS_COUNT = 0.75
# Holding out more would leave a small taxonomy nothing to teach.
_CONCEPTS_PER_HELD_OUT_PAIR = 4


def make_sampler(
    sources: Sequence[Source],
    left_out_pairs: Iterable[tuple[str, str]],
    common_words: Sequence[str],
    plan: Plan,
    max_senses: int,
    random: np.random.Generator,
) -> Sampler:
    files = [source.taxonomy.source for source in sources]

    def sampled(source: Source) -> Source:
        size = plan.concepts * files.count(source.taxonomy.source) ** (_TRANSLATIONS_COUNT - 1)
        return replace(
            source, taxonomy=sample_of(source.taxonomy, round(size * source.share), random)
        )

    corpus = Corpus([source if source.senses else sampled(source) for source in sources])
    left_out = LeftOut(sources, corpus.concepts)
    left_out.add(left_out_pairs)
    entries = Entries(corpus, left_out.without(corpus.parents), random)
    for index, source in enumerate(sources):
        if source.senses:
            entries.add_dictionary(index, common_words, plan, max_senses)
        else:
            entries.add_taxonomy(index)
    logging.getLogger(__name__).info(
        "%d entries from %d sources", len(entries.senses), len(sources)
    )
    return Sampler(corpus, entries, left_out)


def hold_out(sampler: Sampler, mix: Mix, count: int, random: np.random.Generator) -> pd.DataFrame:
    """Pairs as training draws them, which it then never will.

    They are written as a user would write them, with a definition only to fix one sense.
    """
    count = max(2, min(count, len(sampler.corpus.concepts) // _CONCEPTS_PER_HELD_OUT_PAIR))
    rows: list[dict[str, object]] = []
    while len(rows) < count:
        batch = sampler.batch(mix, random)
        for pair in random.permutation(len(batch.x))[:64]:
            row: dict[str, object] = {}
            for side, entry in zip(
                "xy", batch.entries[[batch.x[pair], batch.y[pair]]], strict=True
            ):
                first, *others = sampler.entries.senses[entry]
                definition = "" if others else first.definition
                row |= {side: first.term, f"{side}_definition": definition}
            rows.append(row | {"label": RELATIONS[batch.targets[pair]]})
    table = pd.DataFrame(rows[:count]).drop_duplicates(["x", "y"])
    sampler.left_out.add(zip(table["x"], table["y"], strict=True))
    return table
