"""Ids for new concepts, in the pattern of those that a taxonomy has."""

import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from urllib.parse import quote

from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.edits import has_own_id, links_of
from taxorel_tf.taxonomy.markup import split_camel_case

_SAMPLE = 200
_NUMBERED = re.compile(r"(.*\D|)(\d{1,18})([^\d#/]{0,4})")
_RANDOM = re.compile(r"(.*?)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?!\d+$)[0-9a-f]{8,32})")
_NAMESPACE = re.compile(r".*[#/:]|")


def _words(term: str) -> list[str]:
    return re.findall(r"[^\W_]+", split_camel_case(re.sub("['’]", "", term))) or ["concept"]


def _capitalised(words: Iterable[str]) -> str:
    return "".join(word[:1].upper() + word[1:] for word in words)


_SLUGS: list[Callable[[str], str]] = [
    lambda term: "_".join(_words(term)).lower(),
    lambda term: "-".join(_words(term)).lower(),
    lambda term: _capitalised(_words(term)),
    lambda term: _words(term)[0].lower() + _capitalised(_words(term)[1:]),
    lambda term: "_".join(_words(term)),
    lambda term: "_".join(_words(term)).upper(),
    lambda term: "".join(_words(term)).lower(),
    lambda term: quote(term, safe=""),
]


class IdPattern:
    """Ids are numbered, extend the parent's code, are random, or are made from the term.

    >>> from taxorel_tf.taxonomy.concepts import Concept
    >>> trees = Taxonomy.of([Concept("T:009", "tree"), Concept("T:012", "oak")], [])
    >>> IdPattern(trees).new_id("elm", parent="T:009")
    'T:013'
    """

    def __init__(self, taxonomy: Taxonomy, reserved: Iterable[str] = ()) -> None:
        links = links_of(taxonomy)
        self._taken = {*taxonomy.indices, *taxonomy.obsolete, *reserved, *(up for _, up in links)}
        self._is_path = taxonomy.is_single_parent
        own = [concept for concept in taxonomy.concepts if has_own_id(concept)]
        self._ids = [concept.id for concept in own]
        sample = own[:: len(own) // _SAMPLE + 1]
        self._namespace = _commonest(_namespace(key) for key in self._ids)
        matches = [sum(one.id.endswith(slug(one.term)) for one in sample) for slug in _SLUGS]
        self._slug = _SLUGS[matches.index(max(matches))]
        self._highest: dict[str, str] = {}
        self._frames: Counter[tuple[str, str]] = Counter()
        for key in self._taken:
            self._note_number(key)
        self._endings: dict[str, list[str]] = defaultdict(list)
        self._step = ""
        if not own or (self._is_path and 4 * len(own) < len(taxonomy.concepts)):
            self._candidates = self._derived
        elif 2 * max(matches) > len(sample):
            self._candidates = self._slugs
        elif 2 * sum(bool(_RANDOM.fullmatch(one.id)) for one in sample) > len(sample):
            self._candidates = self._random
        elif self._learn_codes(links):
            self._candidates = self._codes
        elif 2 * self._frames.total() > len(own):
            self._candidates = self._numbers
        else:
            self._candidates = self._slugs

    def is_taken(self, key: str) -> bool:
        return key in self._taken

    def reserve(self, key: str) -> None:
        self._taken.add(key)

    def fits(self, key: str, term: str, parent: str) -> bool:
        """Whether an id that the curator chose looks like one of the file's."""
        made = next(self._candidates(term, parent))
        if self._candidates == self._derived:
            return False
        if self._candidates in (self._slugs, self._random):
            return _namespace(key) == _namespace(made) and not re.search(r'[\s<>"]|^\d+$', key)
        return re.sub(r"[\d.-]+", "0", key) == re.sub(r"[\d.-]+", "0", made)

    def new_id(self, term: str, parent: str = "") -> str:
        key = next(key for key in self._candidates(term, parent) if key not in self._taken)
        self._taken.add(key)
        self._note_number(key)
        return key

    def _derived(self, term: str, parent: str) -> Iterator[str]:
        key = f"{parent} > {term}" if self._is_path and parent else term
        return (f"{number} > {key}" if number else key for number in count())

    def _slugs(self, term: str, parent: str) -> Iterator[str]:
        key = self._namespace + self._slug(term)
        return (f"{key}{number}" if number > 1 else key for number in count(1))

    def _random(self, term: str, parent: str) -> Iterator[str]:
        prefix, example = next(filter(None, map(_RANDOM.fullmatch, self._ids))).groups()
        for number in count():
            # Made from the term, so that the same decisions give the same file.
            made = uuid.uuid5(uuid.NAMESPACE_URL, f"{parent} {term} {number}")
            yield prefix + (str(made) if "-" in example else made.hex[: len(example)])

    def _note_number(self, key: str) -> None:
        if numbered := _NUMBERED.fullmatch(key):
            prefix, digits, suffix = numbered.groups()
            self._frames[prefix, suffix] += 1
            highest = self._highest.get(prefix, "0")
            self._highest[prefix] = max(highest, digits, key=lambda one: (int(one), len(one)))

    def _numbers(self, term: str, parent: str) -> Iterator[str]:
        prefix, suffix = min(self._frames, key=lambda frame: (-self._frames[frame], frame))
        # In a wordnet the suffix is the part of speech, which is the parent's.
        if (above := _NUMBERED.fullmatch(parent)) and above[1] == prefix:
            suffix = above[3]
        highest = self._highest[prefix]
        return (f"{prefix}{number:0{len(highest)}}{suffix}" for number in count(int(highest) + 1))

    def _learn_codes(self, links: list[tuple[str, str]]) -> bool:
        """Whether most ids are the parent's and a number, as 01.2 is under 01."""
        endings = [
            (parent, child.removeprefix(parent))
            for child, parent in links
            if child.startswith(parent) and re.fullmatch(r"\D?\d+", child.removeprefix(parent))
        ]
        for parent, ending in endings:
            self._endings[parent].append(ending)
        self._step = re.sub(r"\d", "0", _commonest(ending for _, ending in endings))
        return 2 * len(endings) > len(links) or (len(endings) > 1 and "." in self._step)

    def _codes(self, term: str, parent: str) -> Iterator[str]:
        if not parent:
            yield from (self._numbers if self._frames else self._slugs)(term, parent)
        last = max(self._endings[parent], key=lambda one: (len(one), one), default=self._step)
        separator = last.rstrip("0123456789")
        digits = last.removeprefix(separator)
        for number in count(int(digits) + 1):
            yield f"{parent}{separator}{number:0{len(digits)}}"


def _namespace(key: str) -> str:
    return _NAMESPACE.findall(key)[0]


def _commonest(texts: Iterable[str]) -> str:
    counts = Counter(texts)
    return max(counts, key=counts.__getitem__, default="")
