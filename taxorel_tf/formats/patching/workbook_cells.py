"""The rows and cells of a worksheet's XML. Programs write it, so patterns can cut it up."""

import html
import re
from collections.abc import Iterator

from openpyxl.formula.translate import Translator
from openpyxl.utils import column_index_from_string, get_column_letter

from taxorel_tf.formats.patching.xml_spans import escaped

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})")
_SHARED_FORMULA = re.compile(r'<((?:\w+:)?f)\s([^<>]*\bt="shared"[^<>]*?)(?:/>|>([^<]*)</\1>)')


def elements(name: str, xml: str) -> Iterator[re.Match[str]]:
    """Each has the groups `name`, `attributes` and `content`, which is None in an empty tag."""
    pattern = rf"<(?P<name>(?:\w+:)?{name})(?P<attributes>\s[^<>]*?)?"
    return re.finditer(pattern + r"(?:/>|>(?P<content>.*?)</(?P=name)>)", xml, re.DOTALL)


def attribute(attributes: str | None, name: str) -> str:
    found = re.search(rf"""\s(?:\w+:)?{name}=(["'])(.*?)\1""", attributes or "")
    return html.unescape(found[2]) if found else ""


def without(attributes: str | None, *names: str) -> str:
    return re.sub(rf"""\s(?:{"|".join(names)})=(["']).*?\1""", "", attributes or "")


def cells_of(row: re.Match[str] | None) -> dict[int, re.Match[str]]:
    """By column, from 0. A cell need not say where it is."""
    cells, column = {}, -1
    for cell in elements("c", (row and row["content"]) or ""):
        letters = attribute(cell["attributes"], "r").rstrip("0123456789")
        column = column_index_from_string(letters) - 1 if letters else column + 1
        cells[column] = cell
    return cells


def cell_xml(prefix: str, column: int, number: int, style: str, text: str, kind: str) -> str:
    """A cell with a value. `kind` is "n" or "b" in a column of numbers or of booleans."""
    opening = f'<{prefix}c r="{get_column_letter(column + 1)}{number}"'
    opening += f' s="{style}"' if style else ""
    if not text:
        return f"{opening}/>" if style else ""
    if kind == "b" and text.casefold() in ("true", "false"):
        opening, text = f'{opening} t="b"', str(int(text.casefold() == "true"))
    elif not (kind == "n" and _NUMBER.fullmatch(text)):
        # An inline string is never a formula, and leaves the shared strings as they are.
        string = f'<{prefix}t xml:space="preserve">{escaped(text)}</{prefix}t>'
        return f'{opening} t="inlineStr"><{prefix}is>{string}</{prefix}is></{prefix}c>'
    return f"{opening}><{prefix}v>{text}</{prefix}v></{prefix}c>"


def with_formulas_unshared(xml: str) -> str:
    """A shared formula is written once for a run of rows, which an edit may break up."""
    masters: dict[str, Translator] = {}
    parts, at = [], 0
    for cell in elements("c", xml) if 't="shared"' in xml else ():
        if found := _SHARED_FORMULA.search(xml, cell.start(), cell.end()):
            key, address = attribute(f" {found[2]}", "si"), attribute(cell["attributes"], "r")
            if found[3]:
                masters[key] = Translator("=" + html.unescape(found[3]), address)
            formula = escaped(masters[key].translate_formula(address)[1:])
            parts += [xml[at : found.start()], f"<{found[1]}>{formula}</{found[1]}>"]
            at = found.end()
    return "".join([*parts, xml[at:]])
