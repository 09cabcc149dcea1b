// A record is one decision as the decisions file holds it. decisions.py has the same keys.

import { rules } from "./data.js";

const DETAILS = ["replaces", "definition", "synonyms", "language"];

function questionKey(kind, id, other = "") {
  kind = rules.sameQuestion[kind] ?? kind;
  if (kind === "upside_down") return kind;
  const ends = [id, rules.aboutOneConcept.includes(kind) ? "" : other].map((end) =>
    end.normalize(),
  );
  return JSON.stringify([kind, ...(kind === "duplicate_term" ? ends.sort() : ends)]);
}

export function keyOf({ kind, id, term, parent, suggested_parent }) {
  const question = rules.sameQuestion[kind] ?? kind;
  if (question === "new_term") return questionKey(kind, id, term);
  return questionKey(kind, id, (question === "missing_edge" && suggested_parent) || parent);
}

/** Every key whose verdict settles a finding, its own first. */
export function keysOf(finding) {
  return [keyOf(finding), ...(finding.formerly ?? []).map((former) => questionKey(...former))];
}

const withoutEmpty = (fields) => Object.fromEntries(fields.filter(([, value]) => value));

/** The record of a decision: its verdict, choice, remedy, note and children. */
export function recordOf(finding, decision) {
  const columns = [...rules.columns, ...DETAILS].map((name) => [name, finding[name]]);
  return withoutEmpty([...columns, ...Object.entries(decision)]);
}

/** Equal for two records that decide a finding alike. */
export function gistOf(record) {
  if (!record) return "";
  const { verdict, choice, remedy, note } = record;
  return JSON.stringify([verdict, choice ?? null, remedy || "", note || ""]);
}

export const parentOf = (finding) => ({
  id: finding.parent ?? "",
  term: finding.parent_term ?? "",
});

/** The suggested parent, with all that the alternatives say of it. */
export function suggestionOf(finding) {
  const { suggested_parent: id, suggested_parent_term: term = "", alternatives = [] } = finding;
  if (!id || finding.kind === "built_edge") return undefined;
  return alternatives.find((other) => other.id === id) ?? { id, term };
}
