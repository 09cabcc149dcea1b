"""A small taxonomy, and what each job could propose about it."""

from dataclasses import replace
from pathlib import Path

from taxorel_tf.review.findings import BROAD_MATCH, EXACT_MATCH, Candidate, Finding, Named
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "decisions-v1.json"
MARKUP = '=</script><img src="x.png" onerror="document.title=1">\n{{ 7 * 7 }} $& {new}'

CONCEPTS = [
    Concept("I:0", "instrument"),
    Concept("I:1", "wind instrument", r"Sounded by <b>blowing</b>.<br />\n See [[reed]]."),
    Concept("I:2", "string instrument", "Sounded by taut strings."),
    Concept("I:3", "oboe", "Has a double reed.", ("hautbois",)),
    Concept("I:4", "bowed instrument"),
    Concept("I:5", "viola"),
    Concept("I:6", "flute"),
    Concept("I:7", "piccolo"),
    Concept("I:8", "flute"),
    Concept("I:9", "kazoo"),
    Concept("I:10", "drum"),
    Concept("I:11", "orchestral instrument"),
    Concept("__proto__", MARKUP),
]
PARENTS = [(1, 0), (2, 0), (3, 2), (3, 11), (4, 2), (5, 4), (6, 1), (7, 8), (8, 1), (10, 0)]
PARENTS += [(11, 0), (12, 1)]
TAXONOMY = Taxonomy.of(
    CONCEPTS, [(CONCEPTS[low].id, CONCEPTS[high].id) for low, high in PARENTS], "instruments.obo"
)


def candidate(index, score=None, **details):
    return Candidate(CONCEPTS[index].id, CONCEPTS[index].term, score, **details)


def about(kind, child, parent=None, suggested=None, *, level="warning", score=0.5, **details):
    ends = {"child": child, "parent": parent, "suggested_parent": suggested}
    details = {"message": "Odd."} | details
    return Finding.about(TAXONOMY, level, kind, **ends, score=score, **details)


def proposal(kind, key, term, *alternatives, **details):
    best = alternatives[0] if alternatives else Candidate("", score=0.0)
    suggested = {"suggested_parent": best.id, "suggested_parent_term": best.term}
    details |= {"score": best.score, "alternatives": alternatives}
    return Finding("note", kind, key, term, **suggested, **details)


OBOE = about(
    "doubtful_edge", 3, 2, 1, score=0.9, alternatives=(candidate(1, 0.8), candidate(10, 0.1))
)
VIOLA = about("doubtful_edge", 5, 4, level="note", score=0.2)
FLUTES = about("duplicate_term", 8, 6)
KAZOO = about("orphan", 9)
AUDIT = [OBOE, VIOLA, FLUTES, KAZOO]

REED = Candidate("2", "reed instrument", 0.95, is_new=True)
ABOVE_FLUTES = candidate(1, 0.92, children=(Named("I:6", "flute"), Named("I:8", "flute")))
PLACE = [
    proposal("new_term", "1", "bassoon", REED, candidate(1, 0.04), definition="A low reed."),
    proposal("new_term", "2", "reed instrument", candidate(1, 0.97)),
    proposal("new_term", "3", "edge-blown instrument", ABOVE_FLUTES),
    proposal("new_term", "4", "cello", candidate(2, 0.6), candidate(4, 0.3)),
    proposal("new_term", "5", "yoga mat"),
    Finding("note", "known_term", "6", "hoboy", "I:3", "oboe", 0.5),
]

SHOP = Taxonomy.of(
    [Concept("s1", "Winds"), Concept("s2", "Clarinets"), Concept("s3", "Stands")],
    [("s2", "s1")],
    "shop.csv",
)
MAP = [
    proposal("mapping", "s1", "Winds", candidate(1, 0.99, predicate=EXACT_MATCH)),
    proposal("mapping", "s2", "Clarinets", candidate(1, 0.7, predicate=BROAD_MATCH)),
    proposal("mapping", "s3", "Stands"),
]

GLOSSARY = {"instrument": "", "wind": "instrument", "string": "instrument", "oboe": "string"}
GLOSSARY |= {"viola": "string", "teapot": ""}
BUILT = Taxonomy.of(
    [Concept(term, term) for term in GLOSSARY],
    [edge for edge in GLOSSARY.items() if edge[1]],
    "glossary.tsv",
)
BUILD = [
    Finding("note", "built_edge", term, term, parent, parent, 0.3 if term == "oboe" else 0.9)
    for term, parent in GLOSSARY.items()
]
BUILD.append(replace(BUILD[3], id="hautbois", term="hautbois", parent="oboe", parent_term="oboe"))
BUILD[-1] = replace(BUILD[-1], relation="synonym", score=0.8)
