// The decisions: those of the file that the page was given, and over them the curator's edits.

import { data } from "./data.js";
import { followDraft, readDraft, writeDraft } from "./draft.js";
import { gistOf, keyOf } from "./records.js";

const SAVED_AT = "savedAt";

// A built tree is saved whole, so there a bare "skip" only means that nobody looked.
export const isDecision = (record) =>
  record.kind !== "built_edge" || record.verdict !== "skip" || Boolean(record.note);

const given = new Map(data.earlier.filter(isDecision).map((record) => [keyOf(record), record]));
/** By key: {record or null, time, base}. `base` is the gist of the given record that it replaced. */
const edits = new Map();
const undoable = [];
let savedAt = 0;
let latest = 0;

const now = () => (latest = Math.max(Date.now(), latest + 1));

/** Whether the given file holds an edit already, or has moved on since the edit was saved. */
function isSuperseded(key, { record, time, base }) {
  if (!given.has(key)) return false;
  const gist = gistOf(given.get(key));
  return gist !== base && (time <= savedAt || gist === gistOf(record));
}

function takeStored(key, value) {
  if (key === SAVED_AT) savedAt = value ?? 0;
  else if (!value || isSuperseded(key, value)) edits.delete(key);
  else edits.set(key, value);
  latest = Math.max(latest, savedAt, value?.time ?? 0);
}

/** Takes from the draft the edits that were loaded from a file, and those that `isWanted`. */
export function restoreDecisions(isWanted, afterOtherTab) {
  takeStored(SAVED_AT, readDraft(SAVED_AT));
  followDraft((key, value) => {
    if (key === SAVED_AT || !value || value.isLoaded || given.has(key) || isWanted(key))
      takeStored(key, value);
  }, afterOtherTab);
}

export const recordAt = (key) =>
  (edits.has(key) ? edits.get(key).record : given.get(key)) ?? undefined;

/** Every record by its key. Given ones come first, so that a saved file only grows at its end. */
export function allRecords() {
  const inOrder = [...edits].sort(([, first], [, second]) => first.time - second.time);
  const keys = new Set([...given.keys(), ...inOrder.map(([key]) => key)]);
  return [...keys].map((key) => [key, recordAt(key)]).filter(([, record]) => record);
}

function setEdit(key, value) {
  if (value) edits.set(key, value);
  else edits.delete(key);
  writeDraft(key, value);
}

export function setRecord(key, record, isLoaded = edits.get(key)?.isLoaded) {
  setEdit(key, { record: record ?? null, time: now(), base: gistOf(given.get(key)), isLoaded });
}

/** Sets [key, record] pairs as one step to undo. `step` has its `description`, and its `entry`. */
export function edit(pairs, step) {
  undoable.push({ ...step, time: now(), before: pairs.map(([key]) => [key, edits.get(key)]) });
  for (const [key, record] of pairs) setRecord(key, record, step.isLoaded);
}

export function discardEdits(step) {
  edit(
    [...edits.keys()].map((key) => [key, given.get(key)]),
    step,
  );
  for (const key of edits.keys()) setEdit(key, undefined);
}

export const canUndo = () => undoable.length > 0;

/** Takes back the last step, and returns it. */
export function undoEdit() {
  const step = undoable.pop();
  for (const [key, before] of step.before) {
    if (step.time > savedAt) setEdit(key, before);
    else setRecord(key, before ? before.record : given.get(key));
  }
  return step;
}

export const isDrafted = (key) => !given.has(key) && !edits.get(key)?.isLoaded;
export const hasSaved = () => savedAt > 0 && edits.size > 0;
export const isSaved = () => [...edits.values()].every(({ time }) => time <= savedAt);
export const markSaved = () => writeDraft(SAVED_AT, (savedAt = now()));
