"""Choosing among texts by their language tags."""

_OTHER_LANGUAGE = 4


def language_rank(tag: str, wanted: str) -> tuple[int, str]:
    """Sorts the wanted tag first, then its shorter forms, other regions, no tag, and the rest.

    >>> tags = ["de", "", "zh-Hans", "zh-Hant", "zh-Hant-TW"]
    >>> sorted(tags, key=lambda tag: language_rank(tag, "zh-Hant-TW"))
    ['zh-Hant-TW', 'zh-Hant', 'zh-Hans', '', 'de']
    """
    tag, wanted = tag.casefold(), wanted.casefold()
    is_same_language = tag.partition("-")[0] == wanted.partition("-")[0]
    fits = [tag == wanted, wanted.startswith(f"{tag}-"), is_same_language, not tag]
    return (fits.index(True) if any(fits) else _OTHER_LANGUAGE), tag


def is_other_language(tag: str, wanted: str) -> bool:
    return language_rank(tag, wanted)[0] == _OTHER_LANGUAGE
