"use strict";

const ROW_HEIGHT = 58;
const SPARE_ROWS = 8;
const PATH_STEPS_SHOWN = 14;
const MARKS = { accept: "✓ accepted", reject: "✕ rejected" };
const LINKS = { missing_edge: "belongs under", duplicate_term: "is named like" };
const PARENT_ROLES = { duplicate_term: "Other concept", missing_edge: "Suggested parent" };

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const concepts = new Map(data.concepts.map((concept) => [concept.id, concept]));
const entries = data.entries;
const current = entries.filter((entry) => !entry.earlier);

let shown = [];
let cursor = 0;
let isSaved = true;
const undoable = [];

// Users' text only ever enters the page here, as text nodes.
function element(tag, className, ...content) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...content);
  return node;
}

function prose(tag, className, text) {
  return Object.assign(element(tag, className, text), { dir: "auto" });
}

const spaced = (name) => name.replaceAll("_", " ");
const number = (count) => count.toLocaleString("en");
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

// Verdicts

// The browser keeps a draft across reloads. Where it refuses storage, the page works without.
function restoreDraft() {
  let draft = [];
  try {
    draft = JSON.parse(localStorage.getItem(data.review)) ?? [];
  } catch {}
  entries.forEach((entry, place) => (entry.verdict = draft[place] ?? entry.earlier));
  isSaved = entries.every((entry) => entry.verdict === entry.earlier);
}

function keepDraft() {
  isSaved = false;
  try {
    localStorage.setItem(data.review, JSON.stringify(entries.map((entry) => entry.verdict)));
  } catch {}
}

function decide(verdict) {
  const entry = shown[cursor];
  if (!entry) return;
  undoable.push([entry, entry.verdict]);
  entry.verdict = verdict;
  keepDraft();
  select(cursor + 1);
}

function undo() {
  if (!undoable.length) return;
  const [entry, verdict] = undoable.pop();
  entry.verdict = verdict;
  keepDraft();
  select(shown.includes(entry) ? shown.indexOf(entry) : cursor);
}

// Downloads

function download(name, text) {
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

function save() {
  const decisions = entries
    .filter((entry) => entry.verdict)
    .map(({ finding, verdict }) => ({ ...finding, verdict }));
  const file = { format_version: data.formatVersion, predicate: data.predicate, decisions };
  download(data.decisionsName, JSON.stringify(file, null, 2) + "\n");
  isSaved = true;
  drawProgress();
}

function acceptedText(format) {
  const accepted = entries.filter((entry) => entry.verdict === "accept");
  return [...new Set(accepted.map((entry) => entry[format]))].join("");
}

// Filtering

function searchText(entry) {
  const { id, term, parent, parent_term, suggested_parent, suggested_parent_term, message } =
    entry.finding;
  const texts = [id, term, parent, parent_term, suggested_parent, suggested_parent_term, message];
  const definitions = [id, parent].map((key) => concepts.get(key)?.definition);
  return folded([...texts, ...definitions].join("\n"));
}

function hasStatus(entry, status) {
  if (status === "current") return !entry.earlier;
  if (status === "earlier") return entry.earlier;
  return (entry.verdict || "open") === status;
}

function filter() {
  const words = folded($("search").value).split(/\s+/).filter(Boolean);
  const [level, kind, status] = ["level", "kind", "status"].map((id) => $(id).value);
  shown = entries.filter(
    (entry) =>
      hasStatus(entry, status) &&
      (!level || entry.finding.level === level) &&
      (!kind || entry.finding.kind === kind) &&
      words.every((word) => (entry.text ??= searchText(entry)).includes(word)),
  );
  $("count").textContent = `${number(shown.length)} shown`;
  $("rows").style.height = `${shown.length * ROW_HEIGHT}px`;
  select(0);
}

function fillChoices(field) {
  const counts = new Map(entries.map(({ finding }) => [finding[field], 0]));
  for (const { finding } of current) counts.set(finding[field], counts.get(finding[field]) + 1);
  for (const [value, count] of counts) {
    $(field).add(new Option(`${spaced(value)} (${number(count)})`, value));
  }
}

// Drawing

function select(place) {
  cursor = Math.max(0, Math.min(place, shown.length - 1));
  const scroller = $("scroller");
  const top = cursor * ROW_HEIGHT;
  const leastScroll = top + ROW_HEIGHT - scroller.clientHeight;
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, leastScroll));
  drawRows();
  drawDetail();
  drawProgress();
}

// Only the rows in view exist, so the length of the queue costs nothing.
function drawRows() {
  const { scrollTop, clientHeight } = $("scroller");
  const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
  $("rows").replaceChildren(...shown.slice(first, end).map((entry, n) => row(entry, first + n)));
}

function row({ finding, verdict }, place) {
  const node = element(
    "div",
    `row ${finding.level} ${verdict}`,
    element(
      "div",
      "",
      element("p", "edge", ...headline(finding)),
      element("p", "kind", `${finding.level} · ${spaced(finding.kind)}`),
    ),
    element("span", "mark", MARKS[verdict] ?? finding.score.toFixed(2)),
  );
  Object.assign(node.style, { top: `${place * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
  Object.assign(node, { role: "option", ariaSelected: String(place === cursor) });
  node.onclick = () => select(place);
  return node;
}

function headline({ kind, id, term, parent, parent_term }) {
  const child = element("bdi", "", term || id);
  if (!parent) return [child];
  const link = element("span", "link", ` ${LINKS[kind] ?? "under"} `);
  return [child, link, element("bdi", "", parent_term || parent)];
}

function drawDetail() {
  const entry = shown[cursor];
  $("detail").hidden = !entry;
  $("empty").hidden = Boolean(entry);
  $("empty").textContent = current.length ? "No finding fits these filters." : "Nothing to review.";
  if (!entry) return;

  const { finding, verdict } = entry;
  const tags = [spaced(finding.kind), `score ${finding.score.toFixed(2)}`];
  if (finding.relation) tags.push(`relation: ${spaced(finding.relation)}`);
  $("tags").replaceChildren(
    element("span", `tag ${finding.level}`, finding.level),
    ...tags.map((tag) => element("span", "tag note", tag)),
  );
  $("headline").replaceChildren(...headline(finding));
  $("message").textContent = finding.message;
  $("cards").replaceChildren(...cards(finding));
  $("change").textContent = entry.change;
  $("accept").ariaPressed = String(verdict === "accept");
  $("reject").ariaPressed = String(verdict === "reject");
}

function cards({ kind, id, term, parent, parent_term, suggested_parent, suggested_parent_term }) {
  // A concept with several parents is shown on the path that is in question.
  const isEdge = !(kind in PARENT_ROLES) && concepts.has(parent);
  const nodes = [card("Concept", id, term, isEdge ? parent : undefined)];
  if (parent && parent !== suggested_parent) {
    nodes.push(card(PARENT_ROLES[kind] ?? "Parent", parent, parent_term));
  }
  if (suggested_parent) {
    nodes.push(card("Suggested parent", suggested_parent, suggested_parent_term));
    nodes.at(-1).classList.add("suggested");
  }
  return nodes;
}

function card(role, id, term, above) {
  const concept = concepts.get(id);
  const node = element("section", "card", element("small", "", role), prose("h3", "", term || id));
  node.append(element("p", "id", id));
  if (!concept) {
    node.append(element("p", "absent", "Not in the taxonomy."));
    return node;
  }
  if (concept.synonyms.length) {
    node.append(element("p", "synonyms", `Also: ${concept.synonyms.join("; ")}`));
  }
  node.append(
    concept.definition
      ? prose("p", "definition", concept.definition)
      : element("p", "absent", "No definition."),
    pathToRoot(concept, above ?? concept.up),
  );
  return node;
}

function pathToRoot(concept, above) {
  const terms = [concept.term];
  for (let step = concepts.get(above); step; step = concepts.get(step.up)) terms.push(step.term);
  terms.reverse();
  const hidden = terms.length - PATH_STEPS_SHOWN;
  if (hidden > 1) terms.splice(3, hidden, `(${number(hidden)} more)`);
  const steps = terms.flatMap((term) => [" › ", element("bdi", "", term)]);
  return element("p", "path", ...steps.slice(1));
}

function drawProgress() {
  const done = current.filter((entry) => entry.verdict).length;
  $("progress-text").textContent =
    `${number(done)} of ${number(current.length)} reviewed` + (isSaved ? "" : " · not saved");
  Object.assign($("progress"), { max: current.length || 1, value: done });
  const hasChanges = entries.some((entry) => entry.verdict === "accept");
  $("download-csv").disabled = $("download-kgcl").disabled = !hasChanges;
  $("undo").disabled = !undoable.length;
}

// Input

const KEYS = {
  j: () => select(cursor + 1),
  k: () => select(cursor - 1),
  arrowdown: () => select(cursor + 1),
  arrowup: () => select(cursor - 1),
  home: () => select(0),
  end: () => select(shown.length - 1),
  a: () => decide("accept"),
  r: () => decide("reject"),
  c: () => decide(""),
  u: undo,
  s: save,
  "/": () => $("search").select(),
};

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.target === $("search")) {
    if (key === "enter" || key === "escape") event.target.blur();
    return;
  }
  const isChoosing = event.target instanceof HTMLSelectElement && key.length > 1;
  if (!isChoosing && key in KEYS) {
    event.preventDefault();
    KEYS[key]();
  }
};

for (const id of ["search", "level", "kind", "status"]) $(id).oninput = filter;
$("accept").onclick = KEYS.a;
$("reject").onclick = KEYS.r;
$("undo").onclick = undo;
$("save").onclick = save;
// Excel needs the byte-order mark to read the file as UTF-8.
$("download-csv").onclick = () =>
  download(`${data.changesName}.csv`, "\ufeff" + data.csvHeader + acceptedText("csv"));
$("download-kgcl").onclick = () => download(`${data.changesName}.kgcl`, acceptedText("kgcl"));
$("scroller").onscroll = window.onresize = drawRows;
window.onbeforeunload = (event) => {
  if (!isSaved) event.preventDefault();
};

restoreDraft();
fillChoices("level");
fillChoices("kind");
filter();
