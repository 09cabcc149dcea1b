// Draws how far the review has come, and whether it is saved.

import { canUndo, hasSaved, isSaved } from "./decisions.js";
import { $ } from "./dom.js";
import { storage } from "./draft.js";
import { currentEntries, statusOf } from "./entries.js";
import { number } from "./text.js";

export function drawProgress() {
  const counts = { open: 0, skip: 0, accept: 0, reject: 0 };
  for (const entry of currentEntries) counts[statusOf(entry)] += 1;
  const done = counts.accept + counts.reject;
  const unsaved = storage.isKept ? "not saved" : "not saved, and the browser keeps no draft";
  const parts = [
    `${number(done)} of ${number(currentEntries.length)} reviewed`,
    counts.skip && `${number(counts.skip)} skipped`,
    isSaved() ? hasSaved() && "saved" : unsaved,
  ];
  $("progress-text").textContent = parts.filter(Boolean).join(" · ");
  Object.assign($("progress"), { max: currentEntries.length || 1, value: done });
  $("undo").disabled = !canUndo();
}
