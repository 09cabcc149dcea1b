"""sentence-transformers on a JSON list of texts. Prints its timing as JSON.

    sentence_encoder.py TEXTS.json [defaults|avx2|avx512_vnni]
    sentence_encoder.py --reference      the ids and vector that tests/test_transformer.py holds

The last two are ONNX in 8 bits. It runs in an environment of its own, which
`./run_experiments.sh speed` makes.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

NAME = "sentence-transformers/all-MiniLM-L6-v2"
REFERENCE_TEXT = "Café: A small restaurant's 2nd-floor espresso bar."


def onnx_int8(folder: str, processor: str) -> SentenceTransformer:
    """Its fastest back end on a CPU. Unlike taxorel's, its rounding depends on the batch."""
    SentenceTransformer(NAME, device="cpu").save(folder)
    exported = SentenceTransformer(folder, backend="onnx", device="cpu")
    exported.save(folder)
    export_dynamic_quantized_onnx_model(exported, processor, folder, file_suffix="int8")
    file = {"file_name": "onnx/model_int8.onnx"}
    return SentenceTransformer(folder, backend="onnx", device="cpu", model_kwargs=file)


def main(texts_file: str, back_end: str = "defaults") -> None:
    with tempfile.TemporaryDirectory() as folder:
        is_onnx = back_end != "defaults"
        model = onnx_int8(folder, back_end) if is_onnx else SentenceTransformer(NAME, device="cpu")
    vector = model.encode([REFERENCE_TEXT])[0]
    if texts_file == "--reference":
        print(model.tokenizer(REFERENCE_TEXT)["input_ids"], vector[:8].round(4))
        return
    model.max_seq_length = 48  # where taxorel cuts
    texts = json.loads(Path(texts_file).read_text(encoding="utf-8"))
    started, used = time.perf_counter(), time.process_time()
    model.encode(texts)
    seconds, used = time.perf_counter() - started, time.process_time() - used
    print(json.dumps({"seconds": seconds, "processor_seconds": used}))


if __name__ == "__main__":
    main(*sys.argv[1:])
