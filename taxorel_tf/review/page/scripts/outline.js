// The tree that `build` made, with the curator's corrections, as rows that fold.

import { changesOf } from "./changes.js";
import { taxonomy } from "./concepts.js";
import { job } from "./data.js";
import { currentEntries, recordFor } from "./entries.js";

const ROWS_AT_FIRST = 300;

const indexOf = (entry) => taxonomy.indices.get(entry.finding.id);
const entryAt = new Map(
  job === "build" ? currentEntries.map((entry) => [indexOf(entry), entry]) : [],
);
const unfolded = new Set();
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/** Moves each term to where its decision puts it. A synonym hangs under the term that it joined. */
export function correctTree() {
  for (const [index, entry] of entryAt) {
    const [change] = changesOf(recordFor(entry.members[0]) ?? entry.finding);
    taxonomy.move(index, taxonomy.indices.get(change?.new_parent || change?.parent));
    entry.joined = change?.action === "merge";
  }
}

const rootsOf = () => [...taxonomy.ids.keys()].filter((index) => taxonomy.towardsRoot[index] < 0);
const below = (index) =>
  taxonomy.children[index].filter((child) => taxonomy.towardsRoot[child] === index);

/** Unfolds as many whole levels as are quick to read. */
export function unfoldTop() {
  let rows = 0;
  for (let level = rootsOf(); level.length;) {
    rows += level.length;
    const next = level.flatMap(below);
    if (rows + next.length > ROWS_AT_FIRST && level.length > 1) return;
    for (const index of level) unfolded.add(index);
    level = next;
  }
}

/** The entries in view, each with its `outline`. Terms with no parent and no children come last. */
export function outlineEntries() {
  const alphabetical = (a, b) => byName(taxonomy.terms[a], taxonomy.terms[b]);
  const isAlone = (index) => !taxonomy.children[index].length;
  const roots = rootsOf().sort((a, b) => isAlone(a) - isAlone(b) || alphabetical(a, b));
  const stack = roots.reverse().map((index) => [index, 0]);
  const rows = [];
  while (stack.length) {
    const [index, depth] = stack.pop();
    const children = below(index);
    const entry = entryAt.get(index);
    const isOpen = unfolded.has(index) || !entry;
    if (entry)
      rows.push(Object.assign(entry, { outline: { depth, isOpen, size: children.length } }));
    if (!isOpen) continue;
    for (const child of children.sort(alphabetical).reverse()) stack.push([child, depth + 1]);
  }
  return rows;
}

export function setFolded(entry, isFolded) {
  unfolded[isFolded ? "delete" : "add"](indexOf(entry));
}

export function unfoldAbove(entry) {
  for (const index of taxonomy.path(indexOf(entry)).slice(0, -1)) unfolded.add(index);
}

export const entryAbove = (entry) => entryAt.get(taxonomy.towardsRoot[indexOf(entry)]);
