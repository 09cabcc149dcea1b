"""Moved to `language.english`."""

from taxorel_tf.language.english import (  # noqa: F401
    CONJUGATION,
    IRREGULAR_PLURALS,
    LEARNED_PLURAL,
    PLURAL,
    Rules,
    inflections,
)
