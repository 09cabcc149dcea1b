"""Small files that would grow huge, read in a process whose memory and time are capped."""

import gzip
import subprocess
import sys

import pytest

# Reads each file as a command would, with 400 MB more than the imports took.
CAPPED = """
import resource, sys
import pyhornedowl, taxorel_tf.formats.taxonomy.rdf
from taxorel_tf.cli.running import Parser, run_main
from taxorel_tf.formats.taxonomy import read_taxonomy

used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
names, sys.argv[1:] = sys.argv[1:], []
jobs = {"memory": lambda: bytearray(2**30), "fault": lambda: {}["key"]}
for name in names:
    job = jobs.get(name, lambda: print(len(read_taxonomy(name, is_quiet=True).edges), "edges"))
    print("\\f", end="", flush=True)
    try:
        run_main(lambda _: job(), Parser(prog="taxorel"))
    except SystemExit as exit:
        print("status", exit.code or 0, flush=True)
"""
RDF = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{}</r:RDF>'
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(12))
SUBCLASS = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"
REFUSED = {
    "bomb.csv.gz": (gzip.compress(b"a" * 2**24) * 60, "unpacks to more than"),
    "laughs.rdf": (f"<!DOCTYPE r:RDF [{LAUGHS}]>" + RDF.format("&e12;"), "expands past"),
    "hidden.rdf": (f"<!DOCTYPE r:RDF [<!-- {LAUGHS} -->]>" + RDF.format("&e12;"), "undefined"),
    "defaults.rdf": (
        f'<!DOCTYPE r:RDF [<!ATTLIST a b CDATA "{"x" * 99_999}">]>' + RDF.format("<a/>" * 99_999),
        "expand the file",
    ),
    "prefixes.ttl": (f"@prefix : <u:{'x' * 99_999}> ." + ":a :b :c ." * 99_999, "expand the file"),
    "prefixes.ofn": (
        f"Prefix(:=<u:{'x' * 99_999}>)Ontology("
        + "".join(f"SubClassOf(:a{n} :b)" for n in range(9999))
        + ")",
        "expand the file",
    ),
    "deep.ofn": ("Ontology(SubClassOf(<a:a> " + "ObjectComplementOf(" * 99_999, "nested more"),
    "ragged.csv": ("a," * 49_999 + "a\n" + "b,c\n" * 50_000, "far wider than the rest"),
    "long_root.txt": ("x" * 99_999 + "\n" + "".join(f"\t{n}\n" for n in range(99_999)), "expand"),
    "long_key.json": ('{"' + "x" * 99_999 + '":[' + '"a",' * 99_999 + '"b"]}', "expand"),
    "many_keys.json": ("[" + ",".join(f'{{"k{n}":"v"}}' for n in range(20_000)) + "]", "keys"),
    "long_level.csv": (
        "L1,L2\n" + "x" * 99_999 + ",\n" + "".join(f",a b{n}\n" for n in range(49_999)),
        "expand",
    ),
}
READ = {
    "chain.csv": (
        "id,term,parent\n" + "".join(f"{n},c {n},{n - 1}\n" for n in range(20_001)),
        20_000,
    ),
    "chain.nt": ("".join(f"<u:{n + 1}> {SUBCLASS} <u:{n}> .\n" for n in range(20_000)), 20_000),
    "parents.csv": ("term,parent\nx," + "|".join(f"p {n}" for n in range(9000)), 9000),
    "steps.txt": (" > ".join(["a"] * 2500), 2499),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (content, _) in (REFUSED | READ).items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (folder / "loop.csv").symlink_to("loop.csv")
    names = [*REFUSED, *READ, "loop.csv", "memory", "fault"]
    command = [sys.executable, "-c", CAPPED, *names]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout
    outputs = done.stdout.decode().split("\f")[1:]
    return {name: output.splitlines() for name, output in zip(names, outputs, strict=True)}


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")


@pytest.mark.parametrize("name", REFUSED)
def test_past_a_limit_a_file_is_refused_in_one_line(outcomes, name):
    message, status = outcomes[name]
    assert (REFUSED[name][1] in message, status) == (True, "status 2"), message


@pytest.mark.parametrize("name", READ)
def test_below_the_limits_a_file_is_read(outcomes, name):
    assert outcomes[name] == [f"{READ[name][1]} edges", "status 0"]


def test_status_1_is_never_a_failure(outcomes):
    assert outcomes["loop.csv"] == [
        "taxorel: loop.csv: Too many levels of symbolic links",
        "status 2",
    ]
    assert outcomes["memory"] == [
        "taxorel: out of memory; give it more, or a smaller input",
        "status 2",
    ]
    assert outcomes["fault"][-2:] == ["KeyError: 'key'", "status 70"]
