// Draws the queue. Only the rows in view exist, so its length costs nothing.

import { job } from "./data.js";
import { $, element, isolated } from "./dom.js";
import { recordFor, statusOf } from "./entries.js";
import { setFolded } from "./outline.js";
import { queue, refresh, select } from "./queue.js";
import { number, scoreText } from "./text.js";
import { MARKS, headline, kindName } from "./wording.js";

const SPARE_ROWS = 4;
const INDENT = 16;
const DEEPEST_INDENT = 12;
const WEAK_EDGE = 0.5;

const rowHeight = () => (queue.isTree ? 32 : 50);

function listContent(entry) {
  const { finding } = entry;
  const record = recordFor(entry.members[0]);
  const [concept, ...link] = headline(finding, record?.choice);
  const isPlain = job !== "audit" && (finding.parent || finding.suggested_parent);
  const about = [!isPlain && kindName(finding), record?.note && "has a note"].filter(Boolean);
  const lead = about.length && `${about.join(" · ")}${link.some(Boolean) ? " ·" : ""}`;
  return element(
    "div",
    "words",
    element("p", "edge", concept),
    element("p", "kind", lead, ...link),
  );
}

function treeContent(entry) {
  const { depth, isOpen, size } = entry.outline;
  const fold = element(
    "span",
    { className: "fold", ariaHidden: "true" },
    size && (isOpen ? "▾" : "▸"),
  );
  fold.onclick = (event) => {
    event.stopPropagation();
    setFolded(entry, isOpen);
    refresh(entry);
  };
  const aside = size ? number(size) : entry.joined ? "synonym" : !depth && "unattached";
  const name = element(
    "p",
    "edge",
    isolated(entry.finding.term),
    aside && element("span", "link", ` ${aside}`),
  );
  const node = element("div", "words", fold, name);
  node.style.marginInlineStart = `${Math.min(depth, DEEPEST_INDENT) * INDENT}px`;
  return node;
}

function rowFor(entry, position) {
  const { finding, outline } = entry;
  const status = statusOf(entry);
  const hasScore =
    job === "audit"
      ? finding.relation !== "unreadable"
      : finding.parent || finding.suggested_parent;
  const isWeak = job !== "audit" && status === "open" && finding.score < WEAK_EDGE;
  const row = element(
    "div",
    {
      id: `row-${position}`,
      className: `row ${finding.level} ${status}`,
      role: queue.isTree ? "treeitem" : "option",
      ariaSelected: String(position === queue.cursor),
      title: job === "audit" ? finding.level : "",
      onclick: () => {
        $("toggle-queue").ariaExpanded = "false";
        select(position);
      },
    },
    queue.isTree ? treeContent(entry) : listContent(entry),
    element(
      "span",
      isWeak ? "mark weak" : "mark",
      MARKS[status] ?? (hasScore && scoreText(finding.score)),
    ),
  );
  if (!queue.isTree)
    Object.assign(row, { ariaSetSize: queue.shown.length, ariaPosInSet: position + 1 });
  else
    Object.assign(row, {
      ariaLevel: outline.depth + 1,
      ariaExpanded: outline.size ? String(outline.isOpen) : null,
    });
  Object.assign(row.style, { top: `${position * rowHeight()}px`, height: `${rowHeight()}px` });
  return row;
}

export function drawRows() {
  const scroller = $("scroller");
  const first = Math.max(0, Math.floor(scroller.scrollTop / rowHeight()) - SPARE_ROWS);
  const end = Math.ceil((scroller.scrollTop + scroller.clientHeight) / rowHeight()) + SPARE_ROWS;
  $("rows").replaceChildren(
    ...queue.shown.slice(first, end).map((entry, at) => rowFor(entry, first + at)),
  );
  scroller.ariaActiveDescendantElement = $(`row-${queue.cursor}`);
}

export function drawList() {
  const scroller = $("scroller");
  const { shown, passed, cursor, isTree } = queue;
  scroller.role = isTree ? "tree" : "listbox";
  $("rows").style.height = `${shown.length * rowHeight()}px`;
  // The next row stays in view too.
  const top = cursor * rowHeight();
  scroller.scrollTop = Math.min(
    top,
    Math.max(scroller.scrollTop, top + 2 * rowHeight() - scroller.clientHeight),
  );
  drawRows();
  $("count").textContent = `${number(passed.length)} shown`;
  $("toggle-tree").firstChild.textContent = isTree ? "Weakest first" : "Tree";
  $("toggle-queue").textContent =
    `${number(Math.min(cursor + 1, shown.length))} of ${number(shown.length)} · list and filters`;
}
