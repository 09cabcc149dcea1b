"""The page's script and style, each joined from its files."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

FOLDER = Path(__file__).parent

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def script() -> str:
    """The modules in the order of their imports, in one scope: a lone file can import nothing."""
    modules = {path.name: path.read_text("utf-8") for path in sorted(FOLDER.glob("scripts/*.js"))}
    imports = {name: _IMPORT.findall(text) for name, text in modules.items()}
    joined = "\n".join(modules[name] for name in TopologicalSorter(imports).static_order())
    return _EXPORT.sub("", _IMPORT.sub("", joined))


def style() -> str:
    names = "base", "frame", "queue", "detail", "dialogs", "narrow"
    return "\n".join((FOLDER / "styles" / f"{name}.css").read_text("utf-8") for name in names)
