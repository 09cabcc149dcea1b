"""Mappings from one taxonomy to another, as SSSOM/TSV, as SKOS, or as a plain table."""

import json
import logging
import uuid
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from taxorel_tf.formats.curies import (
    BUILT_IN,
    PLACEHOLDER,
    CurieMap,
    Prefixes,
    prefixes_of,
    read_prefixes,
)
from taxorel_tf.formats.namespaces import SKOS
from taxorel_tf.formats.outputs import write_table
from taxorel_tf.formats.rdf_output import RDF_SUFFIXES, write_triples
from taxorel_tf.storage import PathLike, replacing

# Beside those of a table, which cover ".sssom.tsv".
MAPPING_SUFFIXES = RDF_SUFFIXES


def is_mapping_set(path: PathLike | None) -> bool:
    """Whether the name asks for SSSOM or SKOS, in which every row is an assertion."""
    return str(path).casefold().endswith((".sssom.tsv", *MAPPING_SUFFIXES))


def write_mappings(
    table: pd.DataFrame,
    path: PathLike | None,
    *,
    source: str,
    target: str,
    reviewed: bool = False,
    prefixes: Prefixes = None,
) -> None:
    """Write every row of `table`: `id`, `term`, `parent`, `parent_term`, `predicate` and `score`.

    `source` and `target` name the two files. `reviewed` says that a person has accepted the rows.
    """
    if path is None or not is_mapping_set(path):
        write_table(table, path)
        return
    curies = CurieMap(read_prefixes(prefixes))
    subjects, objects = (
        [curies.split(key, prefix, is_obo=".obo" in Path(file.casefold()).suffixes) for key in keys]
        for keys, file, prefix in zip(
            (table["id"], table["parent"]),
            (source, target),
            prefixes_of(source, target),
            strict=True,
        )
    )
    mappings = pd.DataFrame(
        {
            "subject_id": [":".join(parts) for parts in subjects],
            "subject_label": [" ".join(term.split()) for term in table["term"]],
            "predicate_id": table["predicate"].tolist(),
            "object_id": [":".join(parts) for parts in objects],
            "object_label": [" ".join(term.split()) for term in table["parent_term"]],
            "mapping_justification": "semapv:"
            + ("ManualMappingCuration" if reviewed else "CompositeMatching"),
            # The model's score says nothing of a person's confidence.
            **({} if reviewed else {"confidence": table["score"].round(6).tolist()}),
        }
    )
    with replacing(path) as draft:
        if draft.suffix.casefold() == ".tsv":
            _write_sssom(
                mappings, curies.used, draft, f"{Path(source).name} to {Path(target).name}"
            )
        else:
            _write_skos(mappings, curies.used, draft)
    if unknown := [name for name, iri in curies.used.items() if iri.startswith(PLACEHOLDER)]:
        example = ",".join(f"{name}=IRI" for name in unknown[:2])
        logging.getLogger(__name__).warning(
            "Some ids are not IRIs, so %s has placeholders; give --prefixes=%s", path, example
        )


def _write_sssom(mappings: pd.DataFrame, used: dict[str, str], path: Path, title: str) -> None:
    rows = mappings.to_csv(sep="\t", index=False, lineterminator="\n")
    metadata = {
        # The same mappings get the same id, so a rerun changes no line.
        "mapping_set_id": f"{BUILT_IN['sssom']}mappings/{uuid.uuid5(uuid.NAMESPACE_URL, rows)}",
        "mapping_set_title": title,
        "license": f"{BUILT_IN['sssom']}license/unspecified",
        "mapping_tool": "taxorel",
        "mapping_tool_version": version("taxorel-tf"),
    }
    # A JSON string is a YAML string too.
    lines = [
        "curie_map:",
        *(f"  {json.dumps(name)}: {json.dumps(iri)}" for name, iri in sorted(used.items())),
        *(f"{name}: {json.dumps(value)}" for name, value in metadata.items()),
    ]
    path.write_text("".join(f"#{line}\n" for line in lines) + rows, encoding="utf-8", newline="")


def _write_skos(mappings: pd.DataFrame, used: dict[str, str], path: Path) -> None:
    prefixes = {"skos": SKOS, **used}

    def iri(curie: str) -> str:
        prefix, _, local = curie.partition(":")
        return prefixes[prefix] + local

    rows = mappings[["subject_id", "predicate_id", "object_id"]].to_numpy().tolist()
    write_triples([(iri(s), iri(p), iri(o)) for s, p, o in rows], path, prefixes)
