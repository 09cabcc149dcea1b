"""Two OpenAI-compatible endpoints on this machine: a scripted one, and llama.cpp's."""

import json
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import requests
import safetensors
from isolation import reaching_the_hub

TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def completion(text):
    return 200, {}, {"choices": [{"message": {"role": "assistant", "content": text}}]}


def agreeing(item):
    return {"reason": "It fits.", "choice": "A", "percent": 90}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        items = json.loads(request["messages"][-1]["content"])
        server.received.append({"headers": dict(self.headers), "body": request, "items": items})
        answers = {number: server.judge(item) for number, item in items.items()}
        status, headers, body = server.mishap(request) or completion(json.dumps(answers))
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Retry-After-Ms": "1"}
        for name, value in {**usual, **headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """`judge(item)` answers each item, unless `mishap(request)` gives (status, headers, body)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.received, self.judge, self.mishap = [], agreeing, lambda request: None

    @property
    def items(self):
        return [item for request in self.received for item in request["items"].values()]


@contextmanager
def scripted_server():
    with ScriptedServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def llama_server(folder, key):
    """The address of a real llama.cpp server, which asks for `key`."""
    if not shutil.which("llama-server"):
        pytest.skip("llama-server is not on PATH; conda-forge has it in llama.cpp")
    model = folder / "model.gguf"
    _write_gguf(model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"model": model, "host": "127.0.0.1", "port": port, "api-key": key, "threads": 1}
    command = [f"{word}" for name, value in options.items() for word in (f"--{name}", value)]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(["llama-server", "--offline", *command], stdout=log, stderr=log) as server,
    ):
        try:
            while not _is_up(f"http://127.0.0.1:{port}/health"):
                assert server.poll() is None, (folder / "log").read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            model.unlink()


def _is_up(url):
    with suppress(requests.ConnectionError):
        return requests.get(url, timeout=60).ok


def _write_gguf(path):
    """The hub has the tiny model only as safetensors, which llama.cpp does not read."""
    gguf = pytest.importorskip("gguf")
    from huggingface_hub import hf_hub_download

    with reaching_the_hub():
        names = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
        *texts, weights = (Path(hf_hub_download(TINY_MODEL, name)) for name in names)
    config, tokenizer, _ = (json.loads(file.read_bytes()) for file in texts)
    heads = {"q": config["num_attention_heads"], "k": config["num_key_value_heads"]}

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(2048)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q"])
    writer.add_head_count_kv(heads["k"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    gguf.SpecialVocab(weights.parent, load_merges=True).add_to_gguf(writer)

    renamed = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in safetensors.deserialize(weights.read_bytes()):
        bfloat16 = np.frombuffer(tensor["data"], np.uint16).reshape(tensor["shape"])
        array = (bfloat16.astype(np.uint32) << 16).view(np.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring channels, where transformers rotates two halves.
            halves = array.reshape(heads[name.split(".")[-2][0]], 2, -1, array.shape[1])
            array = halves.swapaxes(1, 2).reshape(array.shape)
        stored = array.astype(np.float16) if array.ndim > 1 else array
        writer.add_tensor(renamed.get_name(name, try_suffixes=[".weight"]), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
