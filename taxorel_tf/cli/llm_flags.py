"""The flags that ask a large language model for a second opinion."""

from argparse import ArgumentParser, Namespace
from typing import Any

from taxorel_tf.curation.second_opinion.endpoint import KEY_VARIABLE, LanguageModel
from taxorel_tf.errors import TaxorelError

_OPTIONS = {
    "limit": "the most edges or terms to ask about, the most doubtful first, or 'all'",
    "batch_size": "how many go in one request",
    "workers": "how many requests are under way at once",
}


def add_llm_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a second opinion")
    group.add_argument(
        "--llm",
        metavar="URL",
        help="send terms and definitions to this OpenAI-compatible endpoint, such as "
        f"http://localhost:8080/v1; its key, if it needs one, goes in ${KEY_VARIABLE}",
    )
    group.add_argument("--llm_model", metavar="NAME", help="the endpoint's name for the model")
    for name, meaning in _OPTIONS.items():
        default = getattr(LanguageModel, name)
        group.add_argument(f"--llm_{name}", metavar="N", help=f"{meaning} (default: {default})")


def llm_from(flags: Namespace) -> LanguageModel | None:
    given = {name: text for name in _OPTIONS if (text := getattr(flags, f"llm_{name}")) is not None}
    if flags.llm is None and flags.llm_model is None and not given:
        return None
    if flags.llm is None or flags.llm_model is None:
        raise TaxorelError("a second opinion needs both --llm=URL and --llm_model=NAME")
    options = {name: _count(name, text) for name, text in given.items()}
    return LanguageModel(flags.llm, flags.llm_model, **options)


def _count(name: str, text: str) -> Any:
    if (name, text) == ("limit", "all"):
        return None
    if not text.isdecimal():
        raise TaxorelError(f"--llm_{name} must be an integer, not '{text}'")
    return int(text)
