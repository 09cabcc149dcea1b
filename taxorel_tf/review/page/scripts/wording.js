// How findings and verdicts are put in words.

import { element, isolated } from "./dom.js";
import { number, spaced } from "./text.js";

export const MARKS = { accept: "✓ accepted", reject: "✕ rejected", skip: "skipped" };

const LINKS = {
  missing_edge: "belongs under",
  lost_edge: "is no longer under",
  duplicate_term: "is named like",
  known_term: "is already there as",
  orphan: "may go under",
  parentless_branch: "may go under",
  mapping: "→",
};
const KIND_NAMES = { known_term: "already there", built_edge: "edge" };

export function kindName({ kind, parent, suggested_parent, relation }) {
  if (kind === "mapping" && !parent && !suggested_parent) return "no match";
  if (kind === "built_edge" && (!parent || relation === "synonym"))
    return parent ? "synonym" : "no parent";
  return KIND_NAMES[kind] ?? spaced(kind);
}

/** "oboe under string instrument". A term that has no parent yet is shown with the one it gets. */
export function headline(finding, choice) {
  const { kind, members } = finding;
  if (kind === "upside_down") return [isolated("The file reads upside down")];
  const suggested = finding.suggested_parent_term || finding.suggested_parent;
  const present = finding.parent_term || finding.parent;
  const chosen =
    ["new_term", "known_term", "mapping", "built_edge"].includes(kind) &&
    (choice?.term || choice?.id);
  const other = chosen || present || suggested;
  const isJoined = kind === "built_edge" && finding.relation === "synonym";
  const link =
    chosen && kind !== "mapping" ? "under" : isJoined ? "is a name of" : (LINKS[kind] ?? "under");
  return [
    isolated(finding.term || finding.id),
    members?.length > 1 && element("span", "link", ` and ${number(members.length - 1)} more`),
    other && element("span", "link", ` ${link} `),
    other && isolated(other),
  ];
}
