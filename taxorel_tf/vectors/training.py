"""Training word vectors with gensim, as each of the two papers does."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from unicodedata import normalize

from taxorel_tf.errors import TaxorelError
from taxorel_tf.extras import needs_extra
from taxorel_tf.formats.corpora import read_sentences
from taxorel_tf.formats.vectors import MAX_PHRASE_WORDS, write_vectors
from taxorel_tf.language.text import words
from taxorel_tf.storage import PathLike, refuse_to_overwrite, replacing

# What a paper leaves unsaid is the default of the original word2vec or fastText program.
METHODS: dict[str, dict[str, float]] = {
    "skipgram": {"alpha": 0.025, "epochs": 5, "sample": 1e-3, "ns_exponent": 0.75},
    "fasttext": {"alpha": 0.04, "epochs": 10, "sample": 1e-4, "ns_exponent": 0.5},
}
_COMMON_TO_BOTH = {"sg": 1, "window": 5, "negative": 5}


@dataclass(frozen=True, kw_only=True)
class VectorSettings:
    """`epochs=None` takes the method's own. Only with one worker does a seed fix the result."""

    method: str = "skipgram"
    dimensions: int = 300
    epochs: int | None = None
    min_count: int = 5
    buckets: int = 2_000_000
    workers: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise TaxorelError(f"the method must be {' or '.join(METHODS)}, not {self.method}")
        for name in ("dimensions", "epochs", "min_count", "buckets", "workers"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise TaxorelError(f"{name} must be 1 or more, not {value}")
        if not 0 <= self.seed < 2**32:
            raise TaxorelError(f"seed must be from 0 to 2^32 - 1, not {self.seed}")


class PhraseJoiner:
    """Tokenises text so that the longest known phrase at each position is one token.

    >>> PhraseJoiner(["sea lion", "Sea Lion Island"]).tokens("A sea lion on Sea Lion Island")
    ['a', 'sea_lion', 'on', 'sea_lion_island']
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        spelt = map(tuple, map(words, phrases))
        self.phrases = {parts for parts in spelt if 1 < len(parts) <= MAX_PHRASE_WORDS}
        self.openings = {parts[:2] for parts in self.phrases}

    def tokens(self, text: str) -> list[str]:
        parts, tokens, start = tuple(words(text)), [], 0
        while start < len(parts):
            end = start + 1
            if parts[start : start + 2] in self.openings:
                ends = range(start + MAX_PHRASE_WORDS, end, -1)
                end = next((stop for stop in ends if parts[start:stop] in self.phrases), end)
            tokens.append("_".join(parts[start:end]))
            start = end
        return tokens


def train_vectors(
    corpora: Sequence[PathLike],
    output: PathLike,
    settings: VectorSettings,
    *,
    phrases: Iterable[str] = (),
) -> dict[str, int]:
    """Train on `corpora`, write a file that `read_vectors` loads, and count what was learned.

    fastText keeps its character n-grams only if the name of `output` ends in .bin.
    """
    refuse_to_overwrite(output, corpora)
    if settings.method == "fasttext" and ".bin" in Path(output).suffixes[-2:-1]:
        raise TaxorelError(f"{output}: a fastText model is not written compressed; end it in .bin")
    model = _untrained(settings)
    # Markup is parsed once, into a file beside the output that gensim reads at every epoch.
    with replacing(output) as draft:
        tokens = draft.with_name(f"{draft.name}.tokens")
        try:
            with tokens.open("w", encoding="utf-8") as lines:
                lines.writelines(_token_lines(corpora, PhraseJoiner(phrases)))
            _fit(model, tokens, source=", ".join(map(str, corpora)))
        finally:
            tokens.unlink(missing_ok=True)
        _write(model, draft)
    return {
        "sentences": model.corpus_count,
        "tokens": model.corpus_total_words,
        "vectors": len(model.wv),
        "phrases": sum("_" in token for token in model.wv.index_to_key),
    }


def _untrained(settings: VectorSettings) -> Any:
    with needs_extra():
        from gensim.models import FastText, Word2Vec

    options = {
        **_COMMON_TO_BOTH,
        **METHODS[settings.method],
        "vector_size": settings.dimensions,
        "min_count": settings.min_count,
        "workers": settings.workers,
        "seed": settings.seed,
    }
    if settings.epochs is not None:
        options["epochs"] = settings.epochs
    if settings.method == "fasttext":
        return FastText(min_n=3, max_n=6, bucket=settings.buckets, **options)
    return Word2Vec(**options)


def _token_lines(corpora: Sequence[PathLike], joiner: PhraseJoiner) -> Iterator[str]:
    for sentence in chain.from_iterable(map(read_sentences, corpora)):
        if tokens := joiner.tokens(sentence):
            yield normalize("NFC", " ".join(tokens)) + "\n"  # as published vectors are spelt


def _fit(model: Any, tokens: Path, *, source: str) -> None:
    model.build_vocab(corpus_file=str(tokens))
    if len(model.wv) < 2:
        raise TaxorelError(
            f"{source}: fewer than two words occur {model.min_count} times; "
            "give more text, or lower min_count"
        )
    logging.getLogger(__name__).info(
        "Training %d vectors on %d tokens for %d epochs",
        *(len(model.wv), model.corpus_total_words, model.epochs),
    )
    model.train(corpus_file=str(tokens), total_words=model.corpus_total_words, epochs=model.epochs)


def _write(model: Any, path: Path) -> None:
    from gensim.models import fasttext

    if isinstance(model, fasttext.FastText) and path.suffix == ".bin":
        fasttext.save_facebook_model(model, str(path))
    else:
        write_vectors(model.wv.index_to_key, model.wv.vectors, path)
