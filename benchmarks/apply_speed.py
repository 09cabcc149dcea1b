"""CPU time of `apply` on a made-up taxonomy in several forms, beside that of reading it once.

python benchmarks/apply_speed.py --concepts=100000 --changes=1000
"""

import argparse
import json
import logging
import random
import tempfile
import time
from pathlib import Path

import taxorel_tf
from taxorel_tf.formats.taxonomy import read_taxonomy
from taxorel_tf.formats.taxonomy.new_writer import write_new
from taxorel_tf.taxonomy.concepts import Concept, Taxonomy

FORMS = (
    "table.tsv",
    "table.xlsx",
    "paths.txt",
    "nested.json",
    "a.obo",
    "a.ttl",
    "a.rdf",
    "a.jsonld",
)


def write_tree(path: Path, size: int, width: int) -> None:
    concepts = [Concept(f"T:{at:07}", f"term {at}", f"The meaning of {at}.") for at in range(size)]

    def children(at: int) -> range:
        return range(at * width + 1, min((at + 1) * width + 1, size))

    def lines(at: int, above: str) -> str:
        own = above + concepts[at].term
        return f"{at + 1} - {own}\n" + "".join(lines(one, f"{own} > ") for one in children(at))

    def node(at: int) -> dict[str, object]:
        return {"id": at, "name": concepts[at].term, "children": [*map(node, children(at))]}

    if path.stem == "paths":
        path.write_text(lines(0, ""))
    elif path.stem == "nested":
        path.write_text(json.dumps(node(0), indent=2))
    else:
        links = [(concepts[one].id, concepts[at].id) for at in range(size) for one in children(at)]
        write_new(concepts, links, path)


def decisions(taxonomy: Taxonomy, count: int) -> str:
    """Moves, removals, merges and new terms, a quarter each."""
    chance, records = random.Random(0), []
    for number, edge in enumerate(chance.sample(taxonomy.edges.tolist(), count)):
        child, parent = (taxonomy.concepts[index] for index in edge)
        choice = {"id": chance.choice(taxonomy.concepts).id}
        found = {"verdict": "accept", "id": child.id, "parent": parent.id}
        new = {"id": f"new {number}", "term": f"new {number}", "choice": choice}
        kinds = [
            {"kind": "doubtful_edge", "choice": choice},
            {"kind": "redundant_edge"},
            {"kind": "duplicate_term"},
            {"kind": "new_term", **new},
        ]
        records.append(found | kinds[number % len(kinds)])
    return json.dumps({"format_version": 2, "decisions": records})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=100_000)
    parser.add_argument("--changes", type=int, nargs="+", default=[1000])
    parser.add_argument("--width", type=int, default=8, help="the children of an inner concept")
    parser.add_argument("--forms", nargs="+", default=FORMS, choices=FORMS)
    flags = parser.parse_args()
    logging.disable(logging.WARNING)
    print("form\tchanges\tmade\tread_seconds\tapply_seconds")
    with tempfile.TemporaryDirectory() as folder:
        for name in flags.forms:
            write_tree(file := Path(folder, name), flags.concepts, flags.width)
            start = time.process_time()
            taxonomy = read_taxonomy(file)
            reading = time.process_time() - start
            for count in flags.changes:
                (decided := Path(folder, "decisions.json")).write_text(decisions(taxonomy, count))
                start = time.process_time()
                table = taxorel_tf.apply(file, decided, Path(folder, f"new-{name}"))
                seconds, made = time.process_time() - start, (table["status"] == "made").sum()
                print(f"{name}\t{count}\t{made}\t{reading:.1f}\t{seconds:.1f}", flush=True)


if __name__ == "__main__":
    main()
