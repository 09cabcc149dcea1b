"""Checks that several jobs make of their arguments."""

from taxorel_tf.errors import TaxorelError


def check_count(name: str, count: int) -> None:
    if count < 1:
        raise TaxorelError(f"{name} must be at least 1, not {count}")
