// Which entries the search, the three lists and the chosen branch let through.

import { homeOf, locate, locateParent, subjects, taxonomy } from "./concepts.js";
import { $, isolated } from "./dom.js";
import { entries, recordFor, statusOf } from "./entries.js";
import { suggestionOf } from "./records.js";
import { folded, hasAll, number, spaced, wordsOf } from "./text.js";

export const FACETS = ["level", "kind", "status"];
const STATUSES = { open: "Undecided", accept: "Accepted", reject: "Rejected", skip: "Skipped" };
const EVERY = { level: "All levels", kind: "All kinds", status: "This run" };

let branch;
let lastSearch = { query: "" };

/** Where a finding stands: at its concept, and at the parent that it lacks or is to get. */
function positionsOf(member) {
  const { finding } = member;
  const own = locate(homeOf(finding), finding.id);
  if (own?.tree === taxonomy && taxonomy.parents[own.index].length) return [own];
  const parent = recordFor(member)?.choice ?? suggestionOf(finding) ?? { id: finding.parent };
  return [own, locateParent(parent)].filter(Boolean);
}

/** `branches` has a set of concepts for each tree. */
function isWithin(entry, branches) {
  const isInside = ({ tree, index }) => branches.get(tree)?.has(index);
  return entry.members.some((member) => positionsOf(member).some(isInside));
}

function findingText(finding) {
  const named = [
    "id",
    "term",
    "parent",
    "parent_term",
    "suggested_parent",
    "suggested_parent_term",
  ];
  const shown = [
    locate(homeOf(finding), finding.id),
    ...[finding.parent, finding.suggested_parent].map((id) => locate(taxonomy, id)),
  ].filter(Boolean);
  return [
    ...[...named, "message"].map((name) => finding[name]),
    finding.opinion?.reason,
    ...shown.flatMap(({ tree, index }) => [
      tree.definitions[index],
      ...(tree.synonyms[index] ?? []),
    ]),
  ].join("\n");
}

function searchTest() {
  const query = $("search").value;
  const words = wordsOf(query);
  if (!words.length) return () => true;
  if (query !== lastSearch.query) {
    const branches = [taxonomy, subjects].map((tree) => [tree, tree.branch(tree.search(words))]);
    lastSearch = { query, branches: new Map(branches) };
  }
  return (entry) => {
    entry.text ??= folded(
      [entry.finding, ...(entry.finding.members ?? [])].map(findingText).join("\n"),
    );
    const note = folded(recordFor(entry.members[0])?.note ?? "");
    return hasAll(entry.text, words) || hasAll(note, words) || isWithin(entry, lastSearch.branches);
  };
}

/** The choices in each list under which an entry is shown. */
function facetsOf(entry) {
  const status = [entry.isEarlier ? "earlier" : "", statusOf(entry)];
  if (entry.isEarlier && status[1] === "open") status.pop();
  return { level: ["", entry.finding.level], kind: ["", entry.finding.kind], status };
}

/** The entries that pass. Each choice in a list is labelled with how many it would show. */
export function filteredEntries() {
  const isFound = searchTest();
  const branches = branch && new Map([[branch.tree, branch.tree.branch([branch.index])]]);
  const chosen = Object.fromEntries(FACETS.map((facet) => [facet, $(facet).value]));
  const counts = { level: {}, kind: {}, status: {} };
  const passed = entries.filter((entry) => {
    if (!isFound(entry) || (branches && !isWithin(entry, branches))) return false;
    const facets = facetsOf(entry);
    const failed = FACETS.filter((facet) => !facets[facet].includes(chosen[facet]));
    for (const facet of failed.length > 1 ? [] : failed.length ? failed : FACETS) {
      for (const value of facets[facet]) counts[facet][value] = (counts[facet][value] ?? 0) + 1;
    }
    return !failed.length;
  });
  for (const facet of FACETS) {
    for (const option of $(facet).options) {
      if (option.value)
        option.text = `${option.dataset.name} (${number(counts[facet][option.value] ?? 0)})`;
    }
  }
  return passed;
}

/** Fills the lists with the levels and kinds that occur. */
export function listChoices() {
  const occurring = (field) =>
    [...new Set(entries.map(({ finding }) => finding[field]))].map((value) => [
      value,
      spaced(value),
    ]);
  const statuses = Object.entries({ ...STATUSES, earlier: "Earlier reviews" });
  for (const facet of FACETS) {
    const list = $(facet);
    const chosen = list.value;
    const choices = facet === "status" ? statuses : occurring(facet);
    list.replaceChildren();
    for (const [value, name] of [["", EVERY[facet]], ...choices]) {
      list.appendChild(new Option(name, value)).dataset.name = name;
    }
    list.value = chosen;
    list.hidden = choices.length < 2;
  }
}

export function setBranch(top) {
  branch = top;
  $("branch").hidden = !top;
  if (top) $("branch").replaceChildren("Within ", isolated(top.tree.terms[top.index]), " ✕");
}

export const isFiltered = () => Boolean(branch) || ["search", ...FACETS].some((id) => $(id).value);

export function clearFilters() {
  for (const id of ["search", ...FACETS]) $(id).value = "";
  setBranch(undefined);
}
