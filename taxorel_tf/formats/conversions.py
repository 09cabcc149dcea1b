"""What to tell a curator whose file is in a format that is not read, by its extension."""

_ROBOT = "convert it with `robot convert --input FILE --output FILE.ttl`"
CONVERSIONS = {
    ".owx": f"OWL/XML cannot be read; {_ROBOT}",
    ".ofn": f"OWL functional syntax cannot be read; {_ROBOT}",
    ".omn": f"Manchester syntax cannot be read; {_ROBOT}",
    ".json": f"name JSON-LD .jsonld; if this is OBO Graphs JSON, {_ROBOT}",
    ".jsonl": "save this table as .tsv or .csv",
    **dict.fromkeys((".n3", ".nq", ".trig"), "save this RDF as Turtle, in a .ttl file"),
    **dict.fromkeys((".xls", ".ods", ".numbers"), "save this spreadsheet as .xlsx or .csv"),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zip"), "unpack this file first"),
}
