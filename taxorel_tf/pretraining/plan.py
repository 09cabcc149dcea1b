"""How much a pretraining run reads, and for how long it trains. Each field is also a flag."""

from dataclasses import dataclass

from taxorel_tf.models.settings import check_rules, setting


@dataclass(frozen=True, kw_only=True)
class Plan:
    concepts: int = setting(
        20_000, "the most concepts taken from a taxonomy of one language", least=9
    )
    common_words: int = setting(10_000, "WordNet's words that come with all their senses", least=0)
    rare_classes: int = setting(3000, "other classes of WordNet, the largest first", least=0)
    rare_leaves: int = setting(3000, "other leaves of WordNet that are taken", least=0)
    wordnet_share: float = setting(0.5, "WordNet's share of the later steps", least=0, below=1)
    backbone_steps: int = setting(200, "steps of about 90 texts that train the backbone", least=0)
    head_steps: int = setting(500, "later steps of about 700 texts that train the rest", least=1)
    prune: float = setting(0.0, "the share of the backbone that is removed", least=0, below=1)
    distillation_steps: int = setting(1000, "steps of 48 texts that mend what it costs", least=1)
    bfloat16: bool = setting(False, "train the backbone in bfloat16, if the processor has it")
    held_out_pairs: int = setting(3000, "pairs kept for validation and calibration", least=2)

    def __post_init__(self) -> None:
        check_rules(self)
