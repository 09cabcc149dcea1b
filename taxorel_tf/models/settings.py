"""Everything that can be chosen for a training run. Each field is also a flag of `train`."""

import os
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from taxorel_tf.errors import TaxorelError


def setting(default: Any, summary: str, **rule: Any) -> Any:
    return field(default=default, metadata={"summary": summary, **rule})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A field left at None takes the architecture's own default."""

    architecture: str = setting("transformer", "the model to train")
    positive: str | None = setting(None, "the label(s), comma-separated, that mean is-a")
    seed: int = setting(0, "seeds weights, shuffling and dropout", least=0, below=2**31)

    vectors: str | None = setting(None, "word vectors: word2vec, GloVe or fastText")
    vocabulary_size: int = setting(
        100_000, "commonest words kept beside the training words", least=0
    )
    vocabulary_from: tuple[str, ...] = setting((), "pairs files whose words keep their vectors too")

    epochs: int | None = setting(None, "the most passes over the training pairs", least=1)
    patience: int | None = setting(
        None, "epochs without better validation accuracy before stopping", least=1
    )
    batch_size: int | None = setting(None, "pairs a step", least=1)
    optimizer: str | None = setting(None, "the optimiser", choices=("adadelta", "adam"))
    learning_rate: float | None = setting(None, "the optimiser's rate", least=1e-12)
    preset: str | None = setting(
        None, "printed: Adadelta at the first paper's printed rate, 1e-4", choices=("printed",)
    )
    dropout: float = setting(0.1, "dropout before the classifier", least=0, below=1)
    l2: float = setting(1e-5, "weight of the L2 penalty on weight matrices", least=0)

    max_senses: int | None = setting(
        None, "senses of a term to choose from; 0 reads no definitions", least=0, below=33
    )

    init: str | None = setting(
        None,
        "start `transformer` from the shipped model (default) or its backbone alone",
        choices=("base", "shipped"),
    )
    start_from: str | None = setting(None, "a pretrained checkpoint in place of the shipped one")
    backbone: str | None = setting(None, "another BERT or RoBERTa: a Hugging Face name or folder")
    tune_backbone: bool = setting(False, "train `transformer`'s backbone too, far more slowly")
    tuned_layers: int | None = setting(None, "train only the backbone's last N layers", least=1)
    max_tokens: int = setting(
        48, "subword tokens read of a term and definition", least=24, below=256
    )

    cell: str = setting(
        "paper", "eq. 1 as printed, or the usual LSTM", choices=("paper", "standard")
    )
    units: int = setting(150, "LSTM units each way", least=1)
    channels: int = setting(300, "channels of a convolution bank", least=1)
    banks: int = setting(2, "convolution banks (Nr)", least=1)
    window: int = setting(3, "convolution window (Fl)", least=1)

    combiner: str = setting(
        "weighted", "how eoann joins its learners", choices=("weighted", "average", "vote")
    )
    pool_size: int = setting(1, "pooling width of eoann's CNN", least=1)

    corpus: tuple[str, ...] = setting((), "text for the baselines that learn from it")
    spacy_pipeline: str = setting("en_core_web_lg", "the parser of `unsupervised` and `ddm_svm`")
    parsed_words: int = setting(650_000, "the most words of the corpus to parse", least=1)

    @classmethod
    def of(cls, **given: Any) -> "Settings":
        """From keywords as a caller would write them: paths of any kind, one file for a list."""
        usual = asdict(cls())
        for name in given.keys() - usual.keys():
            raise TaxorelError(f"unknown setting '{name}'; there are {', '.join(usual)}")
        for name, value in given.items():
            if value is None:
                continue
            if isinstance(usual[name], tuple):
                files = [value] if isinstance(value, str | os.PathLike) else value
                usual[name] = tuple(map(os.fspath, files))
            else:
                is_text = isinstance(value, os.PathLike) or name == "positive"
                usual[name] = str(value) if is_text else value
        return cls(**usual)

    def __post_init__(self) -> None:
        check_rules(self)


def check_rules(options: Any) -> None:
    """Hold each field of a dataclass to the rule of its `setting`."""
    for one in fields(options):
        value, rule = getattr(options, one.name), one.metadata
        if value is None:
            continue
        if "choices" in rule and value not in rule["choices"]:
            problem = f"one of {', '.join(rule['choices'])}"
        elif "least" in rule and not value >= rule["least"]:
            problem = f"at least {rule['least']}"
        elif "below" in rule and not value < rule["below"]:
            problem = f"below {rule['below']}"
        else:
            continue
        raise TaxorelError(f"{one.name} must be {problem}, not {value!r}")
