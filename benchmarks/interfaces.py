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

import taxorel_tf
from taxorel_tf.formats.pairs import read_pairs

PAIRS_A_REQUEST = 1024


def python(job: str, *flags: str) -> Callable[[], object]:
    given = dict(flag.removeprefix("--").split("=", 1) for flag in flags)
    if job == "train":
        import_module("taxorel_tf.training.networks")
        return partial(taxorel_tf.train, **given | {"epochs": int(given["epochs"])})
    model = taxorel_tf.load(*filter(None, [given.pop("checkpoint", None)]))
    model.predict([("zebra", "equine")])
    return partial(getattr(taxorel_tf, job), **given, checkpoint=model)


def served(export: str, file: str) -> Callable[[], object]:
    """In a session, as TF Serving runs it."""
    from taxorel_tf.backend import tf

    session = tf.compat.v1.Session(graph=tf.Graph())
    with session.graph.as_default():
        meta = tf.compat.v1.saved_model.loader.load(session, ["serve"], export)
    signature = meta.signature_def["serving_default"]
    pairs = read_pairs(file).reindex(columns=list(signature.inputs), fill_value="")

    def ask(count: int) -> None:
        for start in range(0, count, PAIRS_A_REQUEST):
            rows = pairs[start : min(count, start + PAIRS_A_REQUEST)]
            feeds = {spec.name: rows[name].tolist() for name, spec in signature.inputs.items()}
            session.run(signature.outputs["is_a"].name, feeds)

    ask(1)
    return partial(ask, len(pairs))


if __name__ == "__main__":
    work = {"python": python, "served": served}[sys.argv[1]](*sys.argv[2:])
    started = time.perf_counter()
    work()
    print(json.dumps({"seconds": time.perf_counter() - started}))
