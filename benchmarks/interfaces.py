"""One job through Python or a SavedModel, less start-up. Prints its timing as JSON.

interfaces.py python JOB --FLAG=VALUE...    with the flags of the command
interfaces.py served EXPORT PAIRS
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module

import pandas as pd

import taxorel_tf
from taxorel_tf.formats.pairs import ANSWER_COLUMNS, read_pairs

PAIRS_PER_REQUEST = 1024


def python(job: str, *flags: str) -> Callable[[], object]:
    given = dict(flag.removeprefix("--").split("=", 1) for flag in flags)
    if job == "train":
        import_module("taxorel_tf.training.networks")
        return partial(taxorel_tf.train, **given | {"epochs": int(given["epochs"])})
    model = taxorel_tf.load(given.pop("checkpoint", None), language=given.pop("language", None))
    model.predict([("zebra", "equine")])
    return partial(getattr(taxorel_tf, job), **given, checkpoint=model)


def session_for(export: str) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Answers pairs in a session, as TF Serving does."""
    from taxorel_tf.backend import tf

    session = tf.compat.v1.Session(graph=tf.Graph())
    with session.graph.as_default():
        meta = tf.compat.v1.saved_model.loader.load(session, ["serve"], export)
    signature = meta.signature_def["serving_default"]
    fetches = {name: signature.outputs[name].name for name in ANSWER_COLUMNS}

    def request(pairs: pd.DataFrame) -> pd.DataFrame:
        rows = pairs.reindex(columns=list(signature.inputs), fill_value="")
        feeds = {spec.name: rows[name].tolist() for name, spec in signature.inputs.items()}
        return pd.DataFrame(session.run(fetches, feeds))

    def ask(pairs: pd.DataFrame) -> pd.DataFrame:
        starts = range(0, len(pairs), PAIRS_PER_REQUEST)
        parts = (request(pairs.iloc[start : start + PAIRS_PER_REQUEST]) for start in starts)
        return pd.concat(parts, ignore_index=True)

    return ask


def served(export: str, file: str) -> Callable[[], object]:
    ask, pairs = session_for(export), read_pairs(file)
    ask(pairs.head(1))
    return partial(ask, pairs)


if __name__ == "__main__":
    work = {"python": python, "served": served}[sys.argv[1]](*sys.argv[2:])
    started = time.perf_counter()
    work()
    print(json.dumps({"seconds": time.perf_counter() - started}))
