"""Both forms of the SavedModel: size, processor time beside the peer, and agreement with `predict`.

Give each library one thread, as run_experiments.sh does, so that none is charged for waiting.
"""

import json
import tempfile
import time
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
from interfaces import session_for
from processes import PEER, timed
from tables import show

import taxorel_tf
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.formats.pairs import read_pairs
from taxorel_tf.models.encoder_inputs import EncoderInputs

TEXTS = 1000


def peer_seconds(texts: list[tuple[str, str]], python: str, scratch: str) -> float:
    file = Path(scratch, "texts.json")
    file.write_text(json.dumps([": ".join(text) for text in texts]))
    return timed(python, PEER, file).reported["processor_seconds"]


def differences(answers: pd.DataFrame, predicted: pd.DataFrame) -> list[object]:
    columns = ["relation", "x_definition", "y_definition"]
    differs = answers[columns].map(bytes.decode) != predicted[columns]
    apart = np.percentile(abs(answers["is_a"] - predicted["is_a"]), [99, 100])
    other_sense = differs.any(axis=1) & ~differs["relation"]
    return [differs["relation"].sum(), other_sense.sum(), " / ".join(f"{n:.3f}" for n in apart)]


def main(flags: Namespace) -> None:
    model, pairs = taxorel_tf.load(flags.checkpoint, language="en"), read_pairs(flags.pairs)
    predicted, classifier = model.predict(pairs), model.classifier
    senses = model.dictionary.define(pairs, classifier.max_senses).senses
    texts = list(dict.fromkeys(sense[:2] for sense in senses))[:TEXTS]
    as_pairs = pd.DataFrame(
        np.reshape(texts, (-1, 4)), columns=["x", "x_definition", "y", "y_definition"]
    )

    with tempfile.TemporaryDirectory() as scratch:
        peer = peer_seconds(texts, flags.peer_python, scratch)

        def speed(started: float) -> list[str]:
            seconds = time.process_time() - started
            return [f"{len(texts) / seconds:.0f}", f"{peer / seconds:.2f}×"]

        started = time.process_time()
        classifier.encode(EncoderInputs(classifier.tokenizer, texts))
        rows: list[list[object]] = [
            ["sentence-transformers", f"{len(texts) / peer:.0f}", "1.00×", *[""] * 4],
            ["`predict`", *speed(started), *[""] * 4],
        ]
        for name, onednn in (("`export`", False), ("`export --onednn`", True)):
            folder = taxorel_tf.export(scratch, checkpoint=model, onednn=onednn)
            megabytes = sum(file.stat().st_size for file in folder.rglob("*")) // 10**6
            ask = session_for(str(folder))
            ask(pd.DataFrame({"x": ["zebra"], "y": ["equine"]}))
            started = time.process_time()
            ask(as_pairs)
            rows.append([name, *speed(started), megabytes, *differences(ask(pairs), predicted)])
    header = ["", "Texts a processor second", "Ratio", "MB", "Other relation", "Other sense"]
    show(f"{len(pairs):,} pairs", [*header, "`is_a` apart: 99% / most"], rows)


if __name__ == "__main__":
    parser = Parser(description=__doc__)
    parser.add_argument("--peer_python", required=True, help="a Python with sentence-transformers")
    parser.add_argument("--pairs", required=True, metavar="FILE", help="of English terms")
    parser.add_argument("--checkpoint", metavar="DIR")
    run_main(main, parser)
