// The entries in the list, and the one that is being looked at.

import { job } from "./data.js";
import { $, redraw } from "./dom.js";
import { statusOf } from "./entries.js";
import { clearFilters, filteredEntries, isFiltered } from "./filters.js";
import { correctTree, outlineEntries, unfoldAbove } from "./outline.js";

/** `passed` are all that the filters let through, and `shown` those of them that are unfolded. */
export const queue = {
  passed: [],
  shown: [],
  cursor: 0,
  wantsTree: job === "build",
  isTree: false,
};

export const selected = () => queue.shown[queue.cursor];

export function refilter() {
  correctTree();
  queue.passed = queue.shown = filteredEntries();
  queue.isTree = queue.wantsTree && !isFiltered();
  if (queue.isTree) queue.shown = outlineEntries();
  else if (job === "build") queue.shown.sort((a, b) => weakness(b.finding) - weakness(a.finding));
}

/** A root is no weak edge, but a term that fits nowhere is the weakest. */
const weakness = ({ parent, level, score = 0 }) => (parent ? 1 - score : level === "note" ? -1 : 2);

export function select(position) {
  queue.cursor = Math.max(0, Math.min(position, queue.shown.length - 1));
  redraw();
}

export function selectFirstOpen() {
  select(queue.shown.findIndex((entry) => statusOf(entry) === "open"));
}

/** Filters again, and keeps an entry in view if it still passes. */
export function refresh(entry = selected()) {
  refilter();
  const position = queue.shown.indexOf(entry);
  select(position < 0 ? queue.cursor : position);
}

/** Filters again, but leaves the entry in view whatever has become of it. */
export function refreshAround() {
  const entry = selected();
  refilter();
  if (entry && !queue.shown.includes(entry)) queue.shown.splice(queue.cursor, 0, entry);
  select(queue.shown.indexOf(entry));
}

/** Selects an entry, and lifts the filters or folds that hide it. */
export function reveal(entry) {
  refilter();
  if (!queue.passed.includes(entry)) {
    clearFilters();
    if (entry.isEarlier) $("status").value = "earlier";
  }
  if (job === "build" && !entry.isEarlier) unfoldAbove(entry);
  refresh(entry);
}

/** Goes on to the next undecided entry of the list as it stood, or else stays. */
export function advance() {
  const { shown, cursor } = queue;
  const isOpen = (entry) => statusOf(entry) === "open";
  refresh(shown.slice(cursor).find(isOpen) ?? shown.find(isOpen));
}
