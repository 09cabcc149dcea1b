"""How common gross faults are in a taxonomy, estimated from its own scores."""

import numpy as np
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


def either(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The chance of at least one of two independent faults."""
    return 1 - (1 - first) * (1 - second)
