"""Each source concept's equal in the target, or else the nearest broader concept."""

import numpy as np
import pandas as pd

from taxorel_tf.curation.encodings import Encoder
from taxorel_tf.curation.features.options import NONE
from taxorel_tf.curation.learning.network import Network
from taxorel_tf.curation.learning.rounds import choose
from taxorel_tf.curation.map.alignment import Alignment
from taxorel_tf.curation.map.options import TargetOptions
from taxorel_tf.curation.map.result import BROADER, EQUAL, NO_MATCH, UNSURE
from taxorel_tf.curation.map.sides import BothSides
from taxorel_tf.curation.place.table import best_parents, placements_table
from taxorel_tf.errors import TaxorelError
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.review.findings import BROAD_MATCH, EXACT_MATCH
from taxorel_tf.taxonomy.concepts import Taxonomy


def map_concepts(source: Taxonomy, target: Taxonomy, encoder: Encoder, top_k: int) -> pd.DataFrame:
    """The table of `place`, with each row's `predicate`."""
    sides, fitted = BothSides(source, target, encoder), encoder.fitted["map"]
    for taxonomy, readable in ((source, sides.sources), (target, sides.targets)):
        if not len(readable):
            raise TaxorelError(f"{taxonomy.source}: the model can read none of its concepts")
    thresholds = fitted["thresholds"]
    options = TargetOptions(sides, Alignment(sides, fitted["alignment"]), top_k)
    del sides
    options.weigh_equality(Network.from_json(fitted["equality"]))
    pairs = pd.DataFrame(
        {
            "child": options.child,
            "parent": options.parent - len(source.concepts),
            "score": choose(options, fitted["targets"]),
            "is_exact": options.is_exact,
            "predicate": np.where(options.is_exact > thresholds["exact"], EXACT_MATCH, BROAD_MATCH),
        }
    )
    is_none = options.parent == NONE
    ranked = best_parents(pairs[~is_none], top_k)
    rows = np.arange(len(source.concepts))
    best = ranked[ranked["rank"] == 1].set_index("child").reindex(rows)
    is_mapped = pairs[is_none].set_index("child")["score"].reindex(rows) < thresholds["no_match"]
    if not (is_mapped & (best["score"] > thresholds["in_common"])).any():
        raise TaxorelError(
            f"{source.source} and {target.source} seem to have nothing in common: no concept of "
            "the first has a likely equal or broader concept in the second"
        )

    # A false equality misleads more than a broader concept that is not the nearest.
    seems_exact = is_mapped & (best["predicate"] == EXACT_MATCH)
    is_exact = seems_exact & (best["score"] * best["is_exact"] > thresholds["exact"])
    verdicts = np.select(
        [is_exact, seems_exact, is_mapped, best["score"].notna()],
        [EQUAL, UNSURE, BROADER, NO_MATCH],
        UNREADABLE,
    )
    existing = [
        target.concepts[int(at)].id if at >= 0 else "" for at in best["parent"].where(is_exact, -1)
    ]
    notes = {"verdict": verdicts.tolist(), "existing": existing}
    table = placements_table(source.concepts, rows, [ranked], target.concepts, notes)
    predicates = pd.DataFrame({"child": rows}).merge(ranked[["child", "predicate"]], how="left")
    return table.assign(predicate=predicates["predicate"].fillna("").to_numpy())
