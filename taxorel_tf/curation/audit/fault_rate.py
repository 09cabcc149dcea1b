"""How common gross faults are in a taxonomy, estimated from its own scores."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

# A taxonomy is taken for a draft with this rate, until more than this many edges say otherwise.
_PRIOR_RATE, _PRIOR_EDGES = 0.05, 40
_STEPS = 200


def fault_rate(log_ratios: np.ndarray) -> float:
    """The share of faults that best explains these log-likelihood ratios of faulty to sound.

    This is expectation-maximisation of a class prior, with a beta prior on it.

    >>> sound, faulty = np.full(9000, -9.0), np.full(1000, 9.0)
    >>> round(fault_rate(sound), 3), round(fault_rate(np.r_[sound, faulty]), 3)
    (0.0, 0.1)
    """
    rate = _PRIOR_RATE
    for _ in range(_STEPS):
        faults = chance_of_fault(log_ratios, rate).sum() + _PRIOR_RATE * _PRIOR_EDGES
        rate = faults / (len(log_ratios) + _PRIOR_EDGES)
    return float(rate)


def chance_of_fault(log_ratios: np.ndarray, rate: float) -> np.ndarray:
    return expit(log_ratios + logit(rate))


def with_scores(
    edges: pd.DataFrame, log_ratio: str, subtle: np.ndarray, damaged: float
) -> pd.DataFrame:
    """Adds the chance of a `gross` fault, of a `subtle` one, and of either, which is the `score`.

    The log-odds `subtle` hold for kept taxonomies. They fade as the rate of gross faults passes
    `damaged`, so that those come first in a draft.
    """
    log_ratios = edges[log_ratio].to_numpy()
    rate = fault_rate(log_ratios)
    gross, subtle = chance_of_fault(log_ratios, rate), expit(subtle) / (1 + (rate / damaged) ** 2)
    return edges.assign(gross=gross, subtle=subtle, score=gross + (1 - gross) * subtle)
