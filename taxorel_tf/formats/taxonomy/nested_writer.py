"""Edits nested JSON: nodes with `children`, names nested as keys, or bare names in an array."""

from taxorel_tf.formats.patching.json_layout import Json, JsonDocument
from taxorel_tf.formats.patching.json_sheet import JsonRecords
from taxorel_tf.formats.taxonomy.concept_cells import ConceptCells
from taxorel_tf.taxonomy.edits import Edits, Lineages


def write(text: str, edits: Edits) -> str:
    return _Writer(text, edits).written()


class _Writer:
    def __init__(self, text: str, edits: Edits) -> None:
        self._edits, self._origin = edits, edits.taxonomy.origin
        self._json = JsonDocument(text)
        self._headings = list(self._origin.headings)
        self._nodes = {
            key: self._json.at(found[0].text) for key, found in self._origin.concepts.items()
        }
        self._first_root = next(iter(self._nodes.values()))
        self._top = self._first_root.parent if self._is_listed(self._first_root) else None
        self._children_key = (
            self._headings[self._origin.columns["children"]]
            if "children" in self._origin.columns
            else ""
        )
        self._records = [node for node in self._nodes.values() if node.is_object and self._headings]
        self._leaves_have_key = any(
            (children := node.get(self._children_key)) and not children.items
            for node in self._records
        )
        self._leaf = next(
            (node.text() for node in self._nodes.values() if node.raw_key and not node.items), "{}"
        )

    def _is_listed(self, node: Json) -> bool:
        """Whether the node stands among others, and is not the one root of the file."""
        is_in_array = node.parent is not None and node.parent.is_array
        return node is not self._json.root and (is_in_array or not self._headings)

    def written(self) -> str:
        edits = self._edits
        self._describe()
        arrivals = [*edits.gained]
        has_parent = {child for child, _ in edits.links}
        roots = [*(child for child, _ in edits.removed), *edits.created]
        arrivals += [
            (key, "")
            for key in dict.fromkeys(roots)
            if key not in has_parent and key not in edits.merged
        ]
        leaving = {
            link: [self._json.at(one.text) for one in self._origin.edges[link]]
            for link in edits.lost
        }
        if self._top is None and (
            any(not parent for _, parent in arrivals) or self._first_root_goes()
        ):
            self._top = self._json.as_array(self._first_root)
        nodes = {
            (child, edits.moved.get((child, old), "")): found[0]
            for (child, old), found in leaving.items()
        }
        gone = [self._nodes[key] for key in (*edits.merged, *(child for child, _ in edits.added))]
        holders = [node.parent for found in leaving.values() for node in found]
        for node in [*(one for found in leaving.values() for one in found), *gone]:
            if node.parent:
                node.remove()
        # Parents come first: a bare name becomes another node when it gets children.
        lineages = Lineages(edits.links)
        for child, parent in sorted(arrivals, key=lambda link: len(lineages[link[0]])):
            self._attach(child, nodes.get((child, parent), self._nodes[child]), parent)
        for holder in holders:
            self._tidy(holder)
        return self._json.text()

    def _first_root_goes(self) -> bool:
        keys = (*self._edits.merged, *(child for child, _ in self._edits.added))
        return any(self._nodes[key] is self._first_root for key in keys)

    def _describe(self) -> None:
        """Make the new concepts' nodes, and bring the others' members up to date."""
        edits = self._edits
        if not self._records:
            self._nodes |= {key: self._json.new(one.term) for key, one in edits.created.items()}
            return
        headings = [key if key != self._children_key else "" for key in self._headings]
        records = JsonRecords(self._json, self._records, headings)
        row_of = dict(zip(self._records, records.rows, strict=True))
        rows = {key: [row_of[node]] for key, node in self._nodes.items() if node in row_of}
        before = {row: [*row.cells] for row in records.rows}
        cells = ConceptCells(edits, rows, dict(self._origin.columns))
        for concept in edits.created.values():
            cells.new_row(concept, records.rows[-1])
        cells.finish()
        for key, [row] in rows.items():
            if row.cells != before.get(row):
                self._nodes[key] = records.record(row)
                if row.is_new:
                    self._tidy(self._nodes[key].get(self._children_key))

    def _attach(self, key: str, node: Json, parent: str) -> None:
        holder, term = self._holder(parent), self._edits.concept(key).term
        if self._headings or (holder.is_array and not node.raw_key):
            self._json.add(holder, node)
        elif holder.is_object and node.raw_key:
            self._json.add(holder, node, term)
        elif holder.is_object:
            self._json.add(holder, leaf := self._json.parse(self._leaf), term)
            self._nodes[key] = leaf
        else:
            self._json.add(holder, wrapper := self._json.new({}))
            self._json.add(wrapper, node, term)

    def _holder(self, key: str) -> Json:
        """The array or object that holds a concept's children, which is made if it has none."""
        if not key:
            assert self._top
            return self._top
        node, term = self._nodes[key], self._edits.concept(key).term
        if self._headings and not node.is_object:
            name = self._headings[self._origin.columns["term"]]
            node = self._replace(key, self._json.new({name: term}))
        elif not self._headings and not node.raw_key:
            node = self._replace(key, self._json.new({term: []})).items[0]
            self._nodes[key] = node
        if not self._headings:
            return (
                node if node.is_array or node.is_object else self._replace(key, self._json.new({}))
            )
        if not node.get(self._children_key):
            self._json.add(node, self._json.new([]), self._children_key)
        return self._json.as_array(node.get(self._children_key) or node)

    def _replace(self, key: str, new: Json) -> Json:
        if self._nodes[key].parent:
            self._nodes[key].replace_with(new)
        self._nodes[key] = new
        return new

    def _tidy(self, holder: Json | None) -> None:
        """Drop an empty `children`, where the file's leaves have none."""
        if (
            holder
            and holder.parent
            and not holder.items
            and self._headings
            and not self._leaves_have_key
        ):
            holder.remove()
