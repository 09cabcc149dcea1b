"""A stand-in for TF Serving's REST API, in front of an export in TensorFlow's C++ loader.

The stand-in follows Serving's api_rest.md. It is not TF Serving, and does no batching.
"""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from cpp_loader import Loaded

MODEL_PATH = "/v1/models/taxorel"


class Served(Loaded):
    def rest(self, path, body):
        """The status and body with which Serving answers a POST."""
        if path != f"{MODEL_PATH}:predict":
            return 404, json.dumps({"error": f"Servable not found for request: {path}"})
        request = json.loads(body, object_hook=_binary)
        signature = request.get("signature_name", "serving_default")
        if signature not in self.meta.signature_def:
            return 400, json.dumps({"error": f'Serving signature name: "{signature}" not found'})
        names, rows = self.meta.signature_def[signature].inputs, request.get("instances")
        columns = request["inputs"] if rows is None else {n: [r[n] for r in rows] for n in rows[0]}
        is_text = all(isinstance(v, str | bytes) for column in columns.values() for v in column)
        if set(columns) != set(names) or not is_text:
            return 400, json.dumps({"error": "every input is required, as strings"})
        outputs = self(columns, signature)
        answer = {"outputs": outputs}
        if rows is not None:
            by_row = zip(*outputs.values(), strict=True)
            answer = {"predictions": [dict(zip(outputs, row, strict=True)) for row in by_row]}
        return 200, json.dumps(answer, default=_plain, ensure_ascii=False)


def _binary(value):
    return base64.b64decode(value["b64"]) if set(value) == {"b64"} else value


def _plain(value):
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value.decode()


@contextmanager
def listening(answer):
    """Yield a model's URL on this machine, and the bodies posted there.

    `answer(path, body)` gives a status, a body and any (header, value) pairs, or None to hang up.
    """
    posted = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(self.rfile.read(int(self.headers["Content-Length"])))
            if (reply := answer(self.path, posted[-1])) is None:
                return
            status, text, *headers = reply
            self.send_response(status)
            for header in [("Content-Type", "application/json"), *headers]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{MODEL_PATH}", posted
        finally:
            server.shutdown()
