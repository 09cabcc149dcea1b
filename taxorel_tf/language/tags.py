"""Language tags as people type them, and choosing among texts by their tags."""

from collections import Counter
from functools import lru_cache

from taxorel_tf.errors import TaxorelError

_OTHER_LANGUAGE = 4


@lru_cache(maxsize=4096)
def standard_tag(text: str) -> str:
    """The BCP 47 tag that `text` stands for, or "" if it is none.

    >>> [standard_tag(text) for text in ("en_US", "eng", "ger", "pt_br.UTF-8", "xx")]
    ['en-US', 'en', 'de', 'pt-BR', '']
    """
    import langcodes

    tag = text.strip().partition(".")[0]
    return langcodes.standardize_tag(tag) if tag and langcodes.tag_is_valid(tag) else ""


@lru_cache(maxsize=2**14)
def language_rank(tag: str, wanted: str) -> tuple[int, str]:
    """Sorts the wanted tag first, then its shorter forms, other regions, no tag, and the rest.

    >>> tags = ["de", "", "zh-Hans", "zh-Hant", "zh-Hant-TW"]
    >>> sorted(tags, key=lambda tag: language_rank(tag, "zh-Hant-TW"))
    ['zh-Hant-TW', 'zh-Hant', 'zh-Hans', '', 'de']
    """
    if tag == wanted:
        return 0, ""
    if not tag:
        return 3, ""
    own, other = ((standard_tag(text) or text).casefold() for text in (tag, wanted))
    fits = [own == other, other.startswith(f"{own}-"), own.split("-")[0] == other.split("-")[0]]
    return (fits.index(True) if any(fits) else _OTHER_LANGUAGE), tag.casefold()


def is_other_language(tag: str, wanted: str) -> bool:
    return language_rank(tag, wanted)[0] == _OTHER_LANGUAGE


def choose_language(labels: Counter[str], asked: str | None, source: object) -> str:
    """The tag to prefer in a file that has so many `labels` for each tag, and for "" (no tag).

    That is the one `asked` for, or English, or else the file's main language.

    >>> choose_language(Counter(de=9, fr=4), None, "trees.ttl")
    'de'
    """
    main = max(sorted(labels), key=labels.__getitem__, default="")
    is_held = any(tag and not is_other_language(tag, asked or "en") for tag in labels)
    if not asked:
        return "en" if is_held or not main else main
    if not is_held and not standard_tag(asked):
        raise TaxorelError(f"--language: {asked!r} is no language tag, such as en, de or pt-BR")
    # Labels with no tag may be in any language.
    if not is_held and standard_tag(main):
        held = ", ".join(sorted(filter(None, labels)))
        raise TaxorelError(f"{source}: no label is in the language {asked!r}; the file has {held}")
    return asked
