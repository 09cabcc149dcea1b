"""JSON objects as rows of cells, and a list of flat records, in JSON or JSON Lines, as a sheet."""

from typing import Any
from unicodedata import normalize

from taxorel_tf.formats.patching.json_layout import Json, JsonDocument
from taxorel_tf.formats.patching.sheets import Row
from taxorel_tf.formats.patching.splices import line_end_of


class JsonRecords:
    """`keys` name the columns, and may grow. "name@en" is the member "en" of the member "name".

    A row's number is its record's, from 1. An array's values have a bar between them.
    """

    def __init__(self, document: JsonDocument, records: list[Json], keys: list[str]) -> None:
        self._json, self._records, self._keys = document, records, keys
        self._examples: dict[str, Any] = {}
        self._empty: dict[str, Any] = {}
        self.rows = []
        for number, record in enumerate(records, 1):
            values = _values(record)
            self.rows.append(Row(number, [_text(values.get(key)) for key in keys]))
            for key, value in values.items():
                (self._empty if value in (None, "", []) else self._examples)[key] = value

    def record(self, row: Row) -> Json:
        """The row's object, brought up to date. A new one has the keys of the one it looks like."""
        record = self._records[row.number - 1]
        if row.is_new:
            kept = {
                key: _emptied(value) for key, value in _values(record).items() if "@" not in key[1:]
            }
            indentation, record = record.indentation, self._json.new(kept, beside=record)
            record.shift_to(indentation)
        values = _values(record)
        for column, key in enumerate(self._keys):
            is_blank = row.is_new and key in values and not row[column]
            if is_blank or row[column] != _text(values.get(key)):
                self._set(record, key, row[column], values.get(key))
        return record

    def _set(self, record: Json, key: str, text: str, old: Any) -> None:
        example = old or self._examples.get(key, self._empty.get(key))
        new = self._json.new(_typed(text, example) if text else self._empty.get(key))
        is_optional = key not in self._empty and len(record.items) > 1
        if "@" in key[1:] and not record.get(key):
            outer, _, key = key.rpartition("@")
            if not record.get(outer):
                self._json.add(record, self._json.new({}), outer)
            record = record.get(outer) or record
        if not (member := record.get(key)):
            self._json.add(record, new, key)
        elif not text and is_optional:
            member.remove()
        else:
            member.replace_with(new)


class JsonSheet(JsonRecords):
    def __init__(self, text: str, pointer: str, keys: list[str], *, is_lines: bool) -> None:
        """`pointer` leads to the array of records."""
        self._line_end = line_end_of(text) if is_lines else ""
        if is_lines:
            text = "[" + ",".join(line.strip() for line in text.split("\n") if line.strip()) + "]"
        document = JsonDocument(text)
        self._array = document.at(pointer)
        super().__init__(document, [*self._array.items], keys)

    def written(self, rows: list[Row]) -> str:
        first, usual = self._records[0].before, self._records[-1].before
        self._array.items = [*map(self.record, rows)]
        for row, record in zip(rows, self._array.items, strict=True):
            if row.is_new:
                record.before = usual
        self._array.items[0].before = first
        if self._line_end:
            return "".join(record.text() + self._line_end for record in self._array.items)
        return self._json.text()


def _values(record: Json) -> dict[str, Any]:
    """All members but those that hold other records."""
    values: dict[str, Any] = {}
    for member in record.items if record.is_object else ():
        if any(item.raw in ("{", "[") for item in member.items):
            continue
        if member.is_object:
            values |= {f"{member.key}@{tag}": text for tag, text in member.value.items()}
        else:
            values[member.key] = member.value
    return values


def _emptied(value: Any) -> Any:
    return [] if isinstance(value, list) else None


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(_text, value))
    return "" if value is None else normalize("NFC", str(value).strip())


def _typed(text: str, example: Any) -> Any:
    """A cell as a value of the same type as `example`."""
    if isinstance(example, list):
        return [_typed(part, example[0] if example else "") for part in text.split("|") if part]
    if isinstance(example, bool):
        return text.casefold() == "true"
    return int(text) if isinstance(example, int) and text.lstrip("-").isdecimal() else text
