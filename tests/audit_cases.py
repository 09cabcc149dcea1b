"""A small model-written taxonomy with no faults, and ways to damage it."""

import json

import pandas as pd

SOUND = """\
thing|thing|Any object or creature.|
animal|animal|A living creature that moves and feeds.|thing
bird|bird|An animal with feathers and wings.|animal
owl|owl|A bird that hunts at night.|bird
barn|barn owl|A pale owl with a heart-shaped face.|owl
snowy|snowy owl|A large white owl of the Arctic.|owl
duck|duck|A bird with webbed feet and a broad bill.|bird
wren|wren|A small brown bird with a loud song.|bird
fish|fish|An animal with gills and fins that lives in water.|animal
trout|trout|A spotted fish of cold streams.|fish
cod|cod|A large fish of northern seas.|fish
carp|carp|A fish of ponds and slow rivers.|fish
machine|machine|A device with moving parts that does work.|thing
vehicle|vehicle|A machine that carries people or goods.|machine
bicycle|bicycle|A vehicle with two wheels, driven by pedals.|vehicle
car|car|A motor vehicle with four wheels for a few passengers.|vehicle
lorry|lorry|A large motor vehicle for freight.|vehicle
pump|pump|A machine that moves liquids.|machine"""


def table(*more, **parents):
    """SOUND with `more` rows, and with other parents for some ids."""
    rows = [line.split("|") for line in [*SOUND.splitlines(), *more]]
    rows = [[*row[:3], parents.get(row[0], row[3])] for row in rows]
    return pd.DataFrame(rows, columns=["id", "term", "definition", "parent"])


def of_kind(findings, kind):
    return findings[findings["kind"] == kind].set_index("id")


def serious(findings):
    columns = findings.loc[findings["level"] != "note", ["kind", "id", "parent"]]
    return set(columns.itertuples(index=False, name=None))


def rejecting(path, *findings):
    """A decisions file of the first format, from (kind, id, parent)."""
    records = [{"kind": k, "id": i, "parent": p, "verdict": "reject"} for k, i, p in findings]
    path.write_text(json.dumps({"format_version": 1, "decisions": records}))
    return path
