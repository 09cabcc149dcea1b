"""Asking an exported model through TF Serving's REST API. Nothing here loads TensorFlow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import requests

from taxorel_tf.errors import TaxorelError
from taxorel_tf.formats.pairs import ANSWER_COLUMNS, PairsLike, read_pairs
from taxorel_tf.models.labels import UNREADABLE
from taxorel_tf.serving.protocol import ATTENTION, INPUTS, SCORES

_ATTENTION = ("x_tokens", "x_weights", "y_tokens", "y_weights")


class Client:
    """A model that TF Serving serves.

    Pairs go to `url` alone: through no proxy that the environment names, and after no redirect.
    Headers, certificates and proxies can be set on `session`.

    Args:
        url: The model's REST address, which may end in "/versions/N".
        batch_size: How many pairs go into one request.
        timeout: The seconds of silence after which a request fails.

    >>> client = Client("http://localhost:8501/v1/models/taxorel", batch_size=128)
    >>> client.session.headers["Authorization"] = "Bearer a-token"
    """

    def __init__(self, url: str, *, batch_size: int = 64, timeout: float = 60) -> None:
        if not url.startswith(("http://", "https://")) or "/v1/models/" not in url:
            raise TaxorelError(f"{url}: expected a URL like http://HOST:8501/v1/models/taxorel")
        if batch_size < 1 or timeout <= 0:
            raise TaxorelError(
                f"batch_size and timeout must be positive, not {batch_size} and {timeout}"
            )
        self.url = url.rstrip("/").removesuffix(":predict")
        self.batch_size, self.timeout = batch_size, timeout
        self.session = requests.Session()
        self.session.trust_env = False

    def predict(self, pairs: PairsLike) -> pd.DataFrame:
        """Ask the server, for each pair (x, y), whether x is a kind of y.

        Args:
            pairs: A file, a DataFrame, or a list of (x, y) tuples or of dicts. It has `x` and `y`,
                and may have `x_definition` and `y_definition`.

        Returns:
            The table that `taxorel_tf.predict` gives: a row for each pair, in order, with `is_a`,
            `relation`, and each side's definition and its source.

        Raises:
            TaxorelError: If a pair is malformed, or the server does not answer as an export does.

        >>> client = Client("http://localhost:8501/v1/models/taxorel")
        >>> client.predict([]).columns.tolist()[:5]  # with no pairs, nothing is sent
        ['x', 'y', 'is_a', 'relation', 'x_definition']
        """
        table = self._ask(SCORES, ANSWER_COLUMNS, pairs)
        return table.assign(is_a=table["is_a"].astype(float).mask(table["relation"] == UNREADABLE))

    def attention(self, pairs: PairsLike) -> pd.DataFrame:
        """Ask the server which tokens of the chosen senses the model attends to.

        Args:
            pairs: As for `predict`.

        Returns:
            A row for each pair, in order, with a list of each side's tokens and a list of their
            weights, which sum to 1.

        Raises:
            TaxorelError: As `predict` does, and if the model's architecture has no attention.

        >>> client = Client("http://localhost:8501/v1/models/taxorel")
        >>> client.attention([]).columns.tolist()  # with no pairs, nothing is sent
        ['x', 'y', 'x_tokens', 'x_weights', 'y_tokens', 'y_weights']
        """
        table = self._ask(ATTENTION, _ATTENTION, pairs)
        for side in "xy":
            lengths = [sum(map(bool, tokens)) for tokens in table[f"{side}_tokens"]]
            for name in (f"{side}_tokens", f"{side}_weights"):
                table[name] = [row[:n] for row, n in zip(table[name], lengths, strict=True)]
        return table

    def _ask(self, signature: str, outputs: Sequence[str], pairs: PairsLike) -> pd.DataFrame:
        table = read_pairs(pairs).reindex(columns=INPUTS, fill_value="").reset_index(drop=True)
        table = _grouped(table, self.batch_size)
        columns: dict[str, list[Any]] = {name: [] for name in outputs}
        for start in range(0, len(table), self.batch_size):
            batch = table.iloc[start : start + self.batch_size]
            body = self._post({"signature_name": signature, "inputs": batch.to_dict("list")})
            for name, values in columns.items():
                match body:
                    case {"outputs": dict(got)} if _is_column(got.get(name), len(batch)):
                        values += got[name]
                    case _:
                        raise TaxorelError(
                            f"{self.url}: the answer has no '{name}' for each pair; "
                            "is this a taxorel export?"
                        )
        return table[["x", "y"]].assign(**columns).sort_index()

    def _post(self, request: dict[str, Any]) -> Any:
        try:
            response = self.session.post(
                f"{self.url}:predict", json=request, timeout=self.timeout, allow_redirects=False
            )
        except requests.Timeout as error:
            raise TaxorelError(
                f"{self.url}: no answer in {self.timeout} s; raise timeout or lower batch_size"
            ) from error
        except requests.RequestException as error:
            raise TaxorelError(f"{self.url}: cannot reach the server ({error})") from error
        try:
            body = response.json()
        except requests.JSONDecodeError:  # a proxy's page, say
            body = None
        if response.status_code == requests.codes.ok:
            return body
        reason = body.get("error") if isinstance(body, dict) else None
        line = " ".join(str(reason or response.reason).split())
        raise TaxorelError(f"{self.url}: HTTP {response.status_code}: {line}")


def _grouped(pairs: pd.DataFrame, batch_size: int) -> pd.DataFrame:
    """`pairs` sorted by x or by y, whichever leaves the fewer terms for the server to encode."""
    batches = np.arange(len(pairs)) // batch_size
    return min(
        (pairs.sort_values(list(sides)) for sides in ("xy", "yx")),
        key=lambda order: order[["x", "y"]].groupby(batches).nunique().to_numpy().sum(),
    )


def _is_column(values: object, length: int) -> bool:
    return isinstance(values, list) and len(values) == length
