"""Which language model to ask, and how much. `--help` imports this module, so it stays light."""

import os
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from urllib.parse import urlsplit

from taxorel_tf.errors import TaxorelError
from taxorel_tf.extras import needs_extra

# A variable of our own, since OPENAI_API_KEY is meant for one host and --llm may name any.
KEY_VARIABLE = "TAXOREL_LLM_KEY"


@dataclass(frozen=True)
class LanguageModel:
    """A model behind an OpenAI-compatible endpoint, to give as `llm` to `audit` or `place`.

    Making one sends nothing. The endpoint's key, if it needs one, is read from $TAXOREL_LLM_KEY.

    Args:
        url: The API's base address, which usually ends in /v1.
        model: The name by which the endpoint knows the model.
        limit: The most edges or new terms to ask about, the most doubtful first; None for all.
        batch_size: How many of them go in one request.
        workers: How many requests are under way at once.

    >>> LanguageModel("http://localhost:8080/v1/chat/completions", "qwen3").url
    'http://localhost:8080/v1'
    """

    url: str
    model: str
    _: KW_ONLY
    limit: int | None = 200
    batch_size: int = 5
    workers: int = 4

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", _base_url(self.url))
        if not (self.model.strip() and self.model.isprintable()):
            raise TaxorelError(f"give the name of the language model, not {self.model!r}")
        for name in ("limit", "batch_size", "workers"):
            if (count := getattr(self, name)) is not None and count < 1:
                raise TaxorelError(f"the language model's {name} must be at least 1, not {count}")
        read_key()  # so that a bad one is refused before the work
        with needs_extra():
            import_module("openai")


def read_key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise TaxorelError(f"{KEY_VARIABLE} holds a character that no key has")
    return key


def _base_url(url: str) -> str:
    """The address is never repeated in a message, as it may hold a key."""
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or not url.isprintable() or " " in url:
        raise TaxorelError("the language model's address must be like http://localhost:8080/v1")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise TaxorelError(
            "the language model's address may hold no password or query; "
            f"a key goes in {KEY_VARIABLE}"
        )
    return url.rstrip("/").removesuffix("/chat/completions")
