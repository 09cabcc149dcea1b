// What accepting the selected entry would do: its options, and the one that is chosen.

import { changesOf, proposedAction } from "./changes.js";
import { homeOf, isNewTerm, locateParent, subjects, taxonomy } from "./concepts.js";
import { job } from "./data.js";
import { currentEntries, isGroup, recordFor, verdictFor } from "./entries.js";
import { gistOf, parentOf, recordOf, suggestionOf } from "./records.js";

// More would push the evidence out of view; the search for another parent begins with the rest.
export const PARENTS_LISTED = 5;
const EDGE_KINDS = ["doubtful_edge", "cycle", "redundant_edge", "unknown_parent"];

export const isAboutEdge = ({ kind }) => EDGE_KINDS.includes(kind);
export const takesParent = ({ kind }) => kind !== "duplicate_term" && kind !== "upside_down";
const isSameParent = (a, b) => a.id === b.id && Boolean(a.is_new) === Boolean(b.is_new);

/** Whether two options are one line of the list, whatever boxes are ticked under it. */
export function isSameOption(a, b) {
  if (a.choice && b.choice) return isSameParent(a.choice, b.choice);
  return !a.choice && !b.choice && (a.remedy || "") === (b.remedy || "");
}

/** The option that a finding proposes. {} is "as it stands", or "each member as listed". */
export function proposedOption(finding) {
  const members = finding.members ?? [finding];
  const parentFor = (one) =>
    one.kind === "built_edge" && proposedAction(one, false) === "add"
      ? parentOf(one)
      : suggestionOf(one);
  const [first, ...others] = members.map(parentFor);
  if (first && others.every((other) => other?.id === first.id) && takesParent(finding)) {
    const listed = finding.alternatives?.find((other) => other.id === first.id);
    if (finding.kind !== "known_term") return { choice: listed ?? first };
  }
  return members.every((one) => proposedAction(one, false) === "remove")
    ? { remedy: "remove" }
    : {};
}

export class Proposal {
  #picked = [];

  constructor(entry) {
    const records = entry.members.map(recordFor);
    const accepted = records.find((record) => record?.verdict === "accept");
    const undecided = entry.members.filter((member) => verdictFor(member) === "open");
    this.entry = entry;
    this.state = Proposal.stateOf(entry);
    this.ticked = new Set(undecided.length ? undecided : entry.members);
    this.option = proposedOption(entry.finding);
    if (accepted && !(isGroup(entry) && undecided.length)) {
      const { choice, remedy } = accepted;
      if (choice) this.choose({ choice, remedy });
      else if (!isGroup(entry) || remedy)
        this.choose(remedy ? { remedy } : proposedOption(accepted));
    }
  }

  /** Changes when a verdict on the entry does. */
  static stateOf({ members }) {
    return members
      .map(recordFor)
      .map((record) => (record?.verdict ? gistOf({ ...record, note: "" }) : ""))
      .join();
  }

  choose(option) {
    this.option = option;
    if (option.choice) this.#picked.push(option.choice);
  }

  /** The parents, best first, and then the other things that can be done. */
  get options() {
    const { finding } = this.entry;
    const proposed = proposedOption(finding);
    const { choice: id, choice_term: term } = finding.opinion ?? {};
    const listed = finding.alternatives?.slice(0, PARENTS_LISTED) ?? [];
    const secondOpinion =
      id && (finding.alternatives?.find((one) => one.id === id) ?? { id, term });
    const isPresent = (parent) => isAboutEdge(finding) && parent.id === finding.parent;
    const parents = [...listed, secondOpinion, ...this.#picked].filter(
      (parent) => parent && takesParent(finding) && !isPresent(parent),
    );
    const options = [proposed, ...parents.map((choice) => ({ choice }))];
    if (isAboutEdge(finding)) options.push({ remedy: "remove" });
    if (finding.relation === "synonym" && isAboutEdge(finding) && proposed.choice)
      options.push({ remedy: "merge" });
    if (finding.kind === "duplicate_term" && !finding.members) options.push({ remedy: "absorb" });
    options.push(this.option);
    return options.filter(
      (option, at) => options.findIndex((other) => isSameOption(other, option)) === at,
    );
  }

  /** Why a concept cannot be the parent, or "". */
  objection(parent) {
    const found = locateParent(parent);
    if (!found || this.entry.finding.kind === "mapping") return "";
    for (const { finding } of this.ticked) {
      const own = homeOf(finding).indices.get(finding.id);
      if (found.tree !== homeOf(finding) || own === undefined) continue;
      if (found.index === own) return "is the concept itself";
      if (isAbove(own, found)) return "is under it, so this would make a cycle";
      const isParent = job === "audit" && taxonomy.parents[own].includes(found.index);
      if (isParent && this.ticked.size === 1) return "is already its parent";
    }
    return "";
  }

  /** The [member, record] pairs of a verdict on the ticked members. */
  records(verdict) {
    return [...this.ticked].map((member) => {
      const { note } = recordFor(member) ?? {};
      if (verdict !== "accept") return [member, recordOf(member.finding, { verdict, note })];
      const { score, ...choice } = this.option.choice ?? {};
      const decision = {
        verdict,
        choice: this.option.choice && choice,
        remedy: this.option.remedy,
        note,
      };
      const record = recordOf(member.finding, decision);
      const merge = changesOf(record).find(({ action }) => action === "merge");
      if (merge && !isNewTerm(record)) record.children = taxonomy.childrenOf(merge.id);
      return [member, record];
    });
  }

  get changes() {
    return this.records("accept").flatMap(([, record]) => changesOf(record));
  }
}

const newTermEntries = new Map(
  currentEntries
    .filter(({ finding }) => isNewTerm(finding))
    .map((entry) => [entry.finding.id, entry]),
);

/** The accepted decision on a new term. */
export function acceptanceOf(id) {
  const record = newTermEntries.has(id) && recordFor(newTermEntries.get(id).members[0]);
  return record?.verdict === "accept" ? record : undefined;
}

/** Whether `top` is above a concept; new terms stand where accepted decisions put them. */
function isAbove(top, { tree, index }) {
  const above = new Set([index]);
  for (const node of above) {
    const choice = tree === subjects && acceptanceOf(subjects.ids[node])?.choice;
    const parents = choice?.is_new ? [subjects.indices.get(choice.id)] : tree.parents[node];
    for (const parent of parents) if (parent !== undefined) above.add(parent);
  }
  return above.has(top);
}

let kept;

/** The proposal for an entry. It keeps the curator's choice until the entry's verdict changes. */
export function proposalFor(entry) {
  if (kept?.entry !== entry || kept.state !== Proposal.stateOf(entry)) kept = new Proposal(entry);
  return kept;
}
