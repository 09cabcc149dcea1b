// Saving and loading the decisions file.

import { data, job, rules } from "./data.js";
import { allRecords, edit, isDecision, markSaved, recordAt } from "./decisions.js";
import { announce, download, redraw } from "./dom.js";
import { isMarked, mark, readStored } from "./draft.js";
import { currentEntries, listEarlierDecisions, recordFor } from "./entries.js";
import { listChoices } from "./filters.js";
import { refilter, selectFirstOpen } from "./queue.js";
import { gistOf, keyOf, recordOf } from "./records.js";
import { counted, number } from "./text.js";

/** What a saved file holds. A note alone is a skip, and so is each untouched edge of a built tree. */
export function recordsToSave() {
  const records = allRecords().map(([, record]) => record);
  for (const { finding, members } of job === "build" ? currentEntries : []) {
    if (!recordFor(members[0])) records.push(recordOf(finding, {}));
  }
  return records.map((record) => ({ ...record, verdict: record.verdict ?? "skip" }));
}

export function save() {
  const file = { ...data.header, decisions: recordsToSave() };
  download(data.decisionsName, `${JSON.stringify(file, null, 2)}\n`);
  markSaved();
  redraw();
  announce(`Saved ${data.decisionsName} to your downloads. Next: ${data.applyCommand}`);
}

const isNamed = (part) =>
  typeof part?.id === "string" && part.id !== "" && typeof (part.term ?? "") === "string";
const isListOf = (list, test) => list === undefined || (Array.isArray(list) && list.every(test));
const isText = (value) => value === undefined || typeof value === "string";

function isRecord(record) {
  if (!isNamed(record)) return false;
  const { choice, replaces, score = 0, level = "note", remedy = "" } = record;
  const texts = [
    ...rules.columns.filter((name) => name !== "score"),
    "note",
    "definition",
    "language",
  ];
  const chosen = { kind: record.kind, verdict: record.verdict, level, remedy };
  return (
    Object.entries(chosen).every(([name, value]) => rules.choices[name].includes(value)) &&
    texts.every((name) => isText(record[name])) &&
    Number.isFinite(score) &&
    (!remedy || Boolean(record.parent)) &&
    [choice, replaces].every((part) => !part || isNamed(part)) &&
    [record.children, choice?.children].every((list) => isListOf(list, isNamed)) &&
    isListOf(record.synonyms, isText)
  );
}

function recordsOfFile(text) {
  const { format_version: version, decisions, job: itsJob = "audit" } = JSON.parse(text) ?? {};
  if (version > data.header.format_version) throw new Error("it needs a newer release of taxorel");
  if (!version || !Array.isArray(decisions)) throw new Error("it is not a decisions file");
  const isShared = (name) => name === "audit" || name === "place";
  if (itsJob !== job && !(isShared(itsJob) && isShared(job)))
    throw new Error(`it is from ${itsJob}`);
  const bad = decisions.findIndex((record) => !isRecord(record));
  if (bad >= 0) throw new Error(`decision ${bad + 1} is not valid`);
  return decisions.filter(isDecision);
}

/** The verdicts that this browser keeps for a page of release 0.2, from that page's data. */
function recordsOfOldDraft({ review, entries: listed }) {
  const verdicts = readStored(review) ?? [];
  return listed.map(({ finding }, at) => ({ ...finding, verdict: verdicts[at] })).filter(isRecord);
}

function recordsOfOldPage(text) {
  const [, json = "{}"] = text.match(/<script id="data"[^>]*>(.*?)<\/script>/s) ?? [];
  const old = JSON.parse(json);
  if (!old.review) throw new Error("it is neither a decisions file nor a page of taxorel 0.2");
  return recordsOfOldDraft(old);
}

function adopt(records, name) {
  const pairs = [...new Map(records.map((record) => [keyOf(record), record]))];
  const changed = pairs.filter(([key, record]) => gistOf(recordAt(key)) !== gistOf(record));
  const replaced = changed.filter(([key]) => recordAt(key)).length;
  edit(changed, { description: `loaded ${name}`, isLoaded: true });
  listEarlierDecisions();
  listChoices();
  refilter();
  selectFirstOpen();
  const overruled = replaced
    ? ` They replace ${number(replaced)} of yours; Undo takes that back.`
    : "";
  announce(`Loaded ${counted(pairs.length, "decision")} from ${name}.${overruled}`);
}

export async function load(file) {
  try {
    const text = await file.text();
    adopt(/\.html?$/i.test(file.name) ? recordsOfOldPage(text) : recordsOfFile(text), file.name);
  } catch (error) {
    const reason = error instanceof SyntaxError ? "it is not JSON, or is cut short" : error.message;
    announce(`${file.name} was not loaded: ${reason}.`);
  }
}

/** Takes over, once, the draft of the page of release 0.2 that this page has replaced. */
export function adoptOldDraft() {
  const old = data.earlierDraft;
  if (job !== "audit" || old?.name !== data.changesName || isMarked(old.review)) return;
  const records = recordsOfOldDraft(old).filter((record) => !recordAt(keyOf(record)));
  if (records.length) adopt(records, "the earlier page's draft");
  mark(old.review);
}
