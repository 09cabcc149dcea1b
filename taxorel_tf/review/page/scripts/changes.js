// The changes that decisions ask for, by the rules of changes.py.

import { rules } from "./data.js";
import { parentOf, suggestionOf } from "./records.js";

const NOBODY = { id: "", term: "" };

/** What accepting a finding does: as it stands, or with a parent that the curator chose. */
export function proposedAction(finding, hasChoice) {
  const hasParent = hasChoice || !["", finding.parent].includes(finding.suggested_parent ?? "");
  switch (finding.kind) {
    case "upside_down":
      return undefined;
    case "missing_edge":
    case "lost_edge":
      return finding.replaces ? "move" : "add";
    case "orphan":
    case "parentless_branch":
      return hasParent || finding.parent ? "add" : "place";
    case "new_term":
      return hasParent ? "create" : "place";
    case "known_term":
      return hasChoice ? "create" : "merge";
    case "mapping":
      return hasParent ? "map" : undefined;
    case "built_edge":
      if (hasChoice || !finding.parent) return hasChoice ? "add" : undefined;
      return finding.relation === "synonym" ? "merge" : "add";
    case "duplicate_term":
      return "merge";
  }
  if (hasParent) return "move";
  if (finding.relation === "unreadable") return undefined;
  return finding.relation === "synonym" ? "merge" : "remove";
}

function changeTo(action, concept, old = NOBODY, gained = NOBODY) {
  return {
    action,
    id: concept.id,
    term: concept.term ?? "",
    parent: old.id,
    parent_term: old.term ?? "",
    new_parent: gained.id,
    new_parent_term: gained.term ?? "",
    parent_is_new: Boolean(gained.is_new),
  };
}

export function changesOf(record) {
  const stands = record.kind === "built_edge" && record.verdict !== "reject";
  if (record.verdict !== "accept" && !stands) return [];
  const action = record.remedy || proposedAction(record, Boolean(record.choice));
  const other = parentOf(record);
  const choice = record.choice ?? suggestionOf(record) ?? other;
  const merged = { is_new: record.kind === "known_term", children: record.children };
  switch (action) {
    case "merge":
      return [{ ...changeTo("merge", record, other), ...merged }];
    case "absorb":
      return [{ ...changeTo("merge", other, record), ...merged }];
    case "remove":
      return [changeTo("remove", record, other)];
    case "move": {
      const old = record.replaces ?? other;
      return old.id === choice.id ? [] : [changeTo("move", record, old, choice)];
    }
    case "add":
      return [changeTo("add", record, NOBODY, choice)];
    case "map": {
      const predicate = choice.predicate || "skos:broadMatch";
      return [{ ...changeTo("map", record, NOBODY, choice), predicate }];
    }
    case "create": {
      const { id, term, definition, synonyms } = record;
      const between = { id, term, is_new: true };
      return [
        { ...changeTo("create", record, NOBODY, choice), is_new: true, definition, synonyms },
        ...(choice.children ?? []).map((child) => changeTo("move", child, choice, between)),
      ];
    }
    case "place":
      return [changeTo("place", record)];
  }
  return [];
}

export function acceptedChanges(records) {
  const distinct = new Map();
  for (const change of records.flatMap(changesOf)) {
    const { action, id, parent, new_parent, is_new, parent_is_new } = change;
    const names = [Boolean(is_new) && change.term, parent_is_new && change.new_parent_term];
    const key = JSON.stringify([action, id, parent, new_parent, ...names]);
    if (!distinct.has(key)) distinct.set(key, change);
  }
  return [...distinct.values()];
}

/** A change in words; namesakes are told apart by their ids. */
export function sentenceOf(change) {
  const terms = [change.term, change.parent_term, change.new_parent_term];
  const [term, old, gained] = [change.id, change.parent, change.new_parent].map((id, at) => {
    const isShared = terms[at] && terms.indexOf(terms[at]) !== terms.lastIndexOf(terms[at]);
    return isShared ? `“${terms[at]}” (${id})` : `“${terms[at] || id}”`;
  });
  const names = { term, old, new: gained };
  const wording = change.action === "merge" && change.is_new ? "synonym" : change.action;
  const sentence = rules.sentences[wording].replace(/\{(\w+)\}/g, (_, role) => names[role]);
  return change.predicate ? `${sentence} (${change.predicate})` : sentence;
}
