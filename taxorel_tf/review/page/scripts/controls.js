// Connects keys, buttons and fields to what they do.

import { openBulk } from "./bulk.js";
import { job } from "./data.js";
import { $, announce, redraw } from "./dom.js";
import { load, save } from "./files.js";
import { FACETS, clearFilters, setBranch } from "./filters.js";
import { entryAbove, setFolded } from "./outline.js";
import { openPicker } from "./picker.js";
import { queue, refilter, refresh, reveal, select, selectFirstOpen, selected } from "./queue.js";
import { openSummary } from "./summary.js";
import { decide, discardDraft, undo, writeNote } from "./verdicts.js";

const PAGE_ROWS = 10;

function moveTo(position) {
  announce("");
  select(position);
}

function fold(isFolded) {
  const entry = queue.isTree && selected();
  if (!entry) return;
  const { isOpen, size } = entry.outline;
  if (isFolded && !(isOpen && size)) return refresh(entryAbove(entry));
  setFolded(entry, isFolded);
  refresh();
}

function toggleTree() {
  if (job !== "build") return;
  queue.wantsTree = !queue.isTree;
  if (queue.wantsTree) clearFilters();
  if (queue.wantsTree && selected()) reveal(selected());
  else applyFilters();
}

function applyFilters() {
  refilter();
  selectFirstOpen();
}

function showQueue(isShown) {
  $("toggle-queue").ariaExpanded = String(isShown);
  redraw();
}

const clickInput = (selector) => selected() && $("detail").querySelector(selector)?.click();

// Only these act again while their key is held.
const MOVES = {
  j: () => moveTo(queue.cursor + 1),
  k: () => moveTo(queue.cursor - 1),
  arrowdown: () => MOVES.j(),
  arrowup: () => MOVES.k(),
  arrowleft: () => fold(true),
  arrowright: () => fold(false),
  pagedown: () => moveTo(queue.cursor + PAGE_ROWS),
  pageup: () => moveTo(queue.cursor - PAGE_ROWS),
  " ": ({ shiftKey }) =>
    $("detail").scrollBy(0, ((shiftKey ? -1 : 1) * $("detail").clientHeight) / 2),
  home: () => moveTo(0),
  end: () => moveTo(Infinity),
};
const ACTIONS = {
  a: () => decide("accept"),
  r: () => decide("reject"),
  l: () => decide("skip"),
  c: () => decide(""),
  u: undo,
  p: openPicker,
  m: () => clickInput("#variants input"),
  n: () => $("note").focus(),
  b: openBulk,
  t: toggleTree,
  e: openSummary,
  s: save,
  o: () => $("file").click(),
  "?": () => $("help").showModal(),
  "/": () => {
    showQueue(true);
    $("search").select();
  },
  escape: () => {
    clearFilters();
    refresh();
  },
};
for (const key of "123456789x") ACTIONS[key] = () => clickInput(`[data-key="${key}"]`);

const BUTTONS = {
  accept: "a",
  reject: "r",
  skip: "l",
  undo: "u",
  save: "s",
  load: "o",
  previous: "k",
  next: "j",
  "show-bulk": "b",
  "show-summary": "e",
  "show-help": "?",
  "toggle-tree": "t",
};

function onKey(event) {
  // A dialog that has just closed may still hold the focus.
  const target = event.target.closest("dialog") ? document.body : event.target;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (document.querySelector("dialog[open]")) return;
  // On a keyboard with another alphabet, a letter's key acts as it does on a Latin one.
  const typed = /^[^\x00-\x7f]$/.test(event.key)
    ? event.code.replace(/^(Key|Digit)/, "")
    : event.key;
  const key = typed.toLowerCase();
  if (target.matches("select, input:not([type=radio], [type=checkbox])")) {
    if (key === "escape" || (key === "enter" && !target.matches("select"))) {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  const isNative =
    key.length > 1 &&
    key !== "escape" &&
    target.matches("[type=radio]:focus-visible, #detail:focus-visible");
  const action = MOVES[key] ?? (event.repeat ? undefined : ACTIONS[key]);
  if (!action || isNative || (key === " " && target.matches("button, input"))) return;
  event.preventDefault();
  action(event);
}

function connectFacet(list) {
  // A choice made with the mouse hands the keys back to the page; one being typed does not.
  let isTyped = true;
  list.onpointerdown = () => (isTyped = false);
  list.onkeydown = list.onblur = () => (isTyped = true);
  list.onchange = () => {
    if (!isTyped) list.blur();
    applyFilters();
  };
}

export function connectControls() {
  document.onkeydown = onKey;
  for (const [id, key] of Object.entries(BUTTONS)) {
    // The second click of a double click would land on an entry that nobody has seen.
    $(id).onclick = MOVES[key] ?? ((event) => event.detail > 1 || ACTIONS[key]());
    $(id).onkeydown = (event) => event.repeat && event.key === "Enter" && event.preventDefault();
  }
  for (const facet of FACETS) connectFacet($(facet));
  $("search").oninput = applyFilters;
  $("branch").onclick = () => {
    setBranch(undefined);
    refresh();
  };
  $("note").oninput = () => {
    writeNote($("note").value);
    redraw();
  };
  $("file").onchange = async () => {
    for (const file of $("file").files) await load(file);
    $("file").value = "";
  };
  $("discard").onclick = discardDraft;
  $("toggle-queue").onclick = () => showQueue($("toggle-queue").ariaExpanded !== "true");
}
