"""The line or two that say how a file was read."""

from collections.abc import Iterable

from taxorel_tf.taxonomy.concepts import Taxonomy
from taxorel_tf.taxonomy.origin import Origin

_FORMS = {
    "table": "a table",
    "robot_template": "a ROBOT template",
    "paths": "paths",
    "levels": "levels",
    "outline": "an outline",
    "markdown": "a Markdown outline",
    "nested": "nested JSON",
    "list": "a list",
    "skos": "SKOS",
    "owl": "OWL or RDFS",
    "obo": "OBO",
    "lmf": "WN-LMF",
}
_NAMES_SHOWN = 20


def summary(taxonomy: Taxonomy) -> str:
    origin, concepts = taxonomy.origin, taxonomy.concepts
    counts = {
        "concept": len(concepts),
        "edge": len(taxonomy.edges),
        "definition": sum(bool(concept.definition) for concept in concepts),
    }
    if origin.form == "list":
        del counts["edge"]
    language = "language not stated"
    if taxonomy.language:
        language = f"language {taxonomy.language}{'' if taxonomy.is_tagged else ' as given'}"
    if others := [tag for tag in taxonomy.languages if tag != taxonomy.language]:
        language += f" ({'also' if taxonomy.language else 'some labels are in'} {_listed(others)})"
    sheet = f", sheet {origin.sheet!r}," if origin.sheet else ""
    lines = [
        f"Read {taxonomy.source}{sheet} as {_FORMS[origin.form]}{_columns(origin)}: "
        + ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
        + f"; {language}."
    ]
    notes = list(origin.notes)
    if origin.other_sheets:
        notes.insert(0, f"sheets not read (see --sheet): {_listed(map(repr, origin.other_sheets))}")
    if origin.unused_columns:
        names = _listed(_name(origin, column) for column in origin.unused_columns)
        notes.insert(0, f"columns not used (see --columns): {names}")
    if notes:
        lines.append(f"  {notes[0][0].upper()}{'; '.join(notes)[1:]}.")
    return "\n".join(lines)


def _columns(origin: Origin) -> str:
    if len(origin.headings) < 2:
        return ""
    columns = sorted(origin.columns.items(), key=lambda item: item[1])
    roles = [f"{role}: {_name(origin, column)}" for role, column in columns]
    for role, levels in (("codes", origin.level_id_columns), ("levels", origin.level_columns)):
        if levels:
            roles.insert(0, f"{role}: {' > '.join(_name(origin, column) for column in levels)}")
    return f" ({', '.join(roles)})"


def _name(origin: Origin, column: int) -> str:
    heading = origin.headings[column] if column < len(origin.headings) else ""
    return repr(heading[:60]) if heading else f"column {column + 1}"


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more
