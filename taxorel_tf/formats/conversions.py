"""What to tell a curator whose file is in a format that is not read, by its extension."""

_ROBOT = "convert it with `robot convert --input FILE --output FILE.ttl`"
CONVERSIONS = {
    ".omn": f"Manchester syntax cannot be read; {_ROBOT}",
    ".obographs": f"OBO Graphs JSON cannot be read; {_ROBOT}",
    **dict.fromkeys((".n3", ".nq", ".trig"), "save this RDF as Turtle, in a .ttl file"),
    **dict.fromkeys((".xls", ".ods", ".numbers"), "save this spreadsheet as .xlsx or .csv"),
    **dict.fromkeys(
        (".gz", ".bz2", ".xz", ".zip", ".tar", ".tgz", ".7z"), "unpack this file first"
    ),
}
