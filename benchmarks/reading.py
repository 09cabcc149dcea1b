"""Processor time and peak memory of reading taxonomies, each in a process of its own.

reading.py FILE...    a number in place of a file stands for generated OWL of so many megabytes
"""

import json
import random
import string
import sys
import tempfile
import time
from pathlib import Path

from processes import timed

OBO = "http://purl.obolibrary.org/obo/"
HEAD = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
 xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"
 xmlns:obo="{OBO}" xmlns:oboInOwl="http://www.geneontology.org/formats/oboInOwl#">
"""
# As in the releases of OBO ontologies.
CLASS = """    <owl:Class rdf:about="{own}">
        <rdfs:subClassOf rdf:resource="{parent}"/>
        <rdfs:subClassOf><owl:Restriction>
            <owl:onProperty rdf:resource="{obo}BFO_0000050"/>
            <owl:someValuesFrom rdf:resource="{whole}"/>
        </owl:Restriction></rdfs:subClassOf>
        <obo:IAO_0000115>{definition}</obo:IAO_0000115>
        <oboInOwl:hasExactSynonym>{synonym}</oboInOwl:hasExactSynonym>
        <rdfs:label xml:lang="en">{label}</rdfs:label>
    </owl:Class>
    <owl:Axiom>
        <owl:annotatedSource rdf:resource="{own}"/>
        <owl:annotatedProperty rdf:resource="{obo}IAO_0000115"/>
        <owl:annotatedTarget>{definition}</owl:annotatedTarget>
        <oboInOwl:hasDbXref>PMID:{number}</oboInOwl:hasDbXref>
    </owl:Axiom>
"""


def write_owl(path: Path, megabytes: int) -> None:
    draw = random.Random(0)
    words = ["".join(draw.choices(string.ascii_lowercase, k=7)) for _ in range(20_000)]
    with path.open("w") as stream:
        size, number = stream.write(HEAD), 0
        while size < megabytes * 10**6:
            number += 1
            ids = {"own": number, "parent": number // 4 + 1, "whole": draw.randint(1, number)}
            lengths = {"label": 3, "synonym": 3, "definition": 18}
            fields = {name: f"{OBO}X_{value:07}" for name, value in ids.items()}
            fields |= {name: " ".join(draw.choices(words, k=k)) for name, k in lengths.items()}
            size += stream.write(CLASS.format(obo=OBO, number=number, **fields))
        stream.write("</rdf:RDF>")


def read(path: str) -> None:
    from taxorel_tf.formats.taxonomy import read_taxonomy

    started = time.process_time()
    concepts = len(read_taxonomy(path).concepts)
    print(json.dumps({"concepts": concepts, "seconds": time.process_time() - started}))


def main(files: list[str]) -> None:
    print("file\tMB\tconcepts\tprocessor seconds\tpeak MB")
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "generated.owl") if file.isdecimal() else Path(file)
            if file.isdecimal():
                write_owl(path, int(file))
            run = timed(sys.executable, __file__, "--read", path)
            size, reported = path.stat().st_size / 10**6, run.reported
        measures = f"{reported['concepts']}\t{reported['seconds']:.2f}\t{run.peak_mb:.0f}"
        print(f"{path.name}\t{size:.1f}\t{measures}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        read(sys.argv[2])
    else:
        main(sys.argv[1:])
