"""A small WordNet of our own wording, and fixtures that install it or take every WordNet away."""

from collections import defaultdict

import nltk
import pytest

from taxorel_tf.definitions import wordnet_corpus

# name: (lemmas, definition, pointers), where a pointer is WordNet's symbol and a synset's name:
# @ hypernym, @i instance of, #p part of, #m member of, ! antonym, ;c topic, * entails.
# A word's senses come in the order of this table.
NOUNS = {
    "entity": ("entity", "anything that exists", ""),
    "organism": ("organism being", "an entity that is alive", "@entity"),
    "animal": ("animal beast", "an organism that moves about and eats", "@organism"),
    "mammal": ("mammal", "an animal that feeds its young on milk", "@animal"),
    "cat": ("cat", "a small mammal that purrs", "@mammal"),
    "dog": ("dog", "a mammal that barks", "@mammal #m:pack"),
    "mouse": ("mouse", "a tiny mammal with a long tail", "@mammal"),
    "field_mouse": ("field_mouse", "a mouse that lives in meadows", "@mouse"),
    "bat": ("bat", "a mammal that flies at night", "@mammal"),
    "bird": ("bird", "an animal with feathers", "@animal"),
    "owl": ("owl", "a bird that hunts in the dark", "@bird"),
    "wren": ("wren", "a little brown bird with a loud song", "@bird"),
    "fish": ("fish", "an animal with fins and gills", "@animal"),
    "trout": ("trout", "a spotted fish of cold streams", "@fish"),
    "carp": ("carp", "a heavy fish of ponds", "@fish"),
    "plant": ("plant flora", "an organism that grows by sunlight", "@organism"),
    "tree": ("tree", "a tall plant with a trunk", "@plant"),
    "oak": ("oak oak_tree", "a tree that bears acorns", "@tree"),
    "pine": ("pine", "a tree with needles and cones", "@tree"),
    "flower": ("flower", "a plant grown for its petals", "@plant"),
    "tulip": ("tulip", "a flower that rises from a bulb in spring", "@flower"),
    "tool": ("tool", "an entity made to help with work", "@entity"),
    "club": ("club", "a thick stick used as a tool for striking", "@tool"),
    "bat_club": ("bat", "a club for hitting a ball", "@club ;c:cricket"),
    "cricket": ("cricket", "a ball game for two sides of eleven", "@entity"),
    "pack": ("pack", "a band of hunting dogs", "@entity"),
    "paw": ("paw", "the soft foot of a cat", "@entity #p:cat"),
    "country": ("country", "a land with its own government", "@entity"),
    "european_country": ("European_country", "a country that lies in Europe", "@country"),
    "portugal": ("Portugal", "a European country west of Spain", "@i:european_country"),
}
VERBS = {
    "move": ("move", "change place", ""),
    "run": ("run", "move fast on foot", "@move"),
    "sleep": ("sleep", "rest with the eyes shut", ""),
    "snore": ("snore", "breathe loudly in bed", "*sleep"),
    # A cycle, as the verbs of WordNet 3.0 have one.
    "curb": ("curb", "hinder from going further", "@hinder"),
    "hinder": ("hinder", "curb the progress of", "@curb"),
}
ADJECTIVES = {
    "hot": ("hot", "high in temperature", "!cold"),
    "cold": ("cold", "low in temperature", ""),
}
ADVERBS = {"quickly": ("quickly", "in little time", "")}

_FILES = {
    "n": ("noun", NOUNS),
    "v": ("verb", VERBS),
    "a": ("adj", ADJECTIVES),
    "r": ("adv", ADVERBS),
}
_IRREGULAR = {"n": "mice mouse\n", "v": "ran run\n", "a": "hotter hot\n", "r": ""}
_INVERSES = {"@": "~", "@i": "~i", "#p": "%p", "#m": "%m", "!": "!", ";c": "-c"}
# An offset is a position in a file; lines of one width make it known in advance.
_LINE_WIDTH = 320


def synset_id(name):
    """A synset's offset and part of speech, as in `00000320-n`."""
    pos = next(pos for pos, (_, synsets) in _FILES.items() if name in synsets)
    return f"{(list(_FILES[pos][1]).index(name) + 1) * _LINE_WIDTH:08d}-{pos}"


def _pointers():
    pointers = defaultdict(list)
    for _, synsets in _FILES.values():
        for name, (_, _, listed) in synsets.items():
            for pointer in listed.split():
                symbol, target = pointer.split(":") if ":" in pointer else (pointer[0], pointer[1:])
                words = "0101" if symbol == "!" else "0000"
                pointers[name].append(f"{symbol} {synset_id(target).replace('-', ' ')} {words}")
                if inverse := _INVERSES.get(symbol):
                    pointers[target].append(
                        f"{inverse} {synset_id(name).replace('-', ' ')} {words}"
                    )
    return pointers


def write_wordnet(folder, version="3.0"):
    """Write the miniature into `folder` in the WNDB format."""
    folder.mkdir(parents=True)
    pointers = _pointers()
    for pos, (file, synsets) in _FILES.items():
        lines, senses = [f"  1 WordNet {version} Copyright: a miniature for tests"], {}
        for name, (lemmas, definition, _) in synsets.items():
            offset, words = synset_id(name)[:8], lemmas.split()
            cells = [offset, "00", pos, f"{len(words):02x}", *(f"{word} 0" for word in words)]
            cells += [f"{len(pointers[name]):03d}", *pointers[name]]
            cells += ["01 + 01 00"] if pos == "v" else []
            lines.append(f"{' '.join(cells)} | {definition}")
            for word in words:
                senses.setdefault(word.lower(), []).append(offset)
        assert max(map(len, lines)) < _LINE_WIDTH
        texts = {
            f"data.{file}": "".join(line.ljust(_LINE_WIDTH - 1) + "\n" for line in lines),
            f"index.{file}": "".join(
                f"{word} {pos} {len(offsets)} 0 {len(offsets)} 0 {' '.join(offsets)}\n"
                for word, offsets in sorted(senses.items())
            ),
            f"{file}.exc": _IRREGULAR[pos],
        }
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
            (folder / name).chmod(0o644)  # NLTK distrusts what a group may write


def _offline(package, **options):
    raise ValueError(f"Error loading {package}: <urlopen error Name or service not known>")


def use_nltk_data(patch, folder):
    """Make `folder` the only place for WordNet and the cache, in subprocesses too."""
    patch.setattr(nltk.data, "path", [str(folder / "nltk_data")])
    patch.setenv("NLTK_DATA", str(folder / "nltk_data"))
    patch.setenv("TAXOREL_CACHE", str(folder / "cache"))
    patch.setattr(wordnet_corpus, "DEBIAN_FOLDER", folder / "no-debian-wordnet")
    patch.setattr(nltk, "download", _offline)


@pytest.fixture(scope="session")
def wordnet_folder(tmp_path_factory):
    """The miniature's home; a fixture wider than a test passes it to `use_nltk_data` itself."""
    folder = tmp_path_factory.mktemp("wordnet")
    write_wordnet(folder / "nltk_data/corpora/wordnet", "3.0")
    write_wordnet(folder / "nltk_data/corpora/wordnet31", "3.1")
    return folder


@pytest.fixture
def wordnet(wordnet_folder, monkeypatch):
    """The miniature is installed as WordNet 3.0 and 3.1."""
    use_nltk_data(monkeypatch, wordnet_folder)


@pytest.fixture
def no_wordnet(tmp_path_factory, monkeypatch):
    """No WordNet is installed or cached, and downloading one fails."""
    use_nltk_data(monkeypatch, tmp_path_factory.mktemp("no_wordnet"))
