// The search of the whole taxonomy for any other parent.

import { isNewTerm, locateParent, subjects, taxonomy } from "./concepts.js";
import { job } from "./data.js";
import { $, element, isolated } from "./dom.js";
import { chooseConcept, contextOf } from "./options.js";
import { PARENTS_LISTED, proposalFor, takesParent } from "./proposal.js";
import { selected } from "./queue.js";
import { counted, hasAll, quoted, wordsOf } from "./text.js";

const RESULTS = 40;

let results = [];
let active = 0;

/** Lower for a better match: the whole of a name, its start, its words, and then other names. */
function matchRank(names, words) {
  const [term, ...others] = names.split("\n");
  const phrase = words.join(" ");
  const tests = [
    term === phrase,
    others.includes(phrase),
    term.startsWith(phrase),
    hasAll(term, words),
    true,
  ];
  return tests.indexOf(true) * 1000 + term.length;
}

function matches(words, finding) {
  return (isNewTerm(finding) ? [taxonomy, subjects] : [taxonomy])
    .flatMap((tree) =>
      tree
        .search(words)
        .map((index) => ({ tree, index, rank: matchRank(tree.names(index), words) })),
    )
    .sort((a, b) => a.rank - b.rank);
}

/** Before anything is typed: the unlisted alternatives, and the chosen parent's neighbours. */
function neighbours({ entry, option }) {
  const near = locateParent(option.choice ?? { id: entry.finding.parent });
  const indices =
    near?.tree === taxonomy
      ? [...taxonomy.parents[near.index], ...taxonomy.children[near.index]]
      : [...taxonomy.ids.keys()].filter((index) => !taxonomy.parents[index].length);
  const unlisted = (entry.finding.alternatives ?? []).slice(PARENTS_LISTED).map(locateParent);
  const isListed = (index) => unlisted.some((one) => one?.tree === taxonomy && one.index === index);
  const nearby = indices.filter((index) => !isListed(index));
  return [...unlisted.filter(Boolean), ...nearby.map((index) => ({ tree: taxonomy, index }))];
}

function objectionTo({ tree, index }) {
  return proposalFor(selected()).objection({ ...tree.named(index), is_new: tree === subjects });
}

function pick(result) {
  if (!result || result.objection) return;
  $("picker").close();
  chooseConcept(result);
}

function resultLine(result, at) {
  const { tree, index, objection } = result;
  const properties = {
    id: `result-${at}`,
    className: "result",
    role: "option",
    onclick: () => pick(result),
  };
  return element(
    "div",
    {
      ...properties,
      ariaSelected: String(at === active),
      ariaDisabled: String(Boolean(objection)),
    },
    element(
      "p",
      "",
      element("b", "", isolated(tree.terms[index])),
      " ",
      element("span", objection ? "error" : "link", objection || contextOf(result)),
    ),
    element(
      "p",
      { className: "link", dir: "auto" },
      tree.definitions[index] || tree.synonyms[index]?.join("; "),
    ),
  );
}

function drawResults() {
  $("picker-results").replaceChildren(...results.map(resultLine));
  $("picker-search").ariaActiveDescendantElement = $(`result-${active}`);
  $(`result-${active}`)?.scrollIntoView({ block: "nearest" });
}

function searchParents() {
  const words = wordsOf($("picker-search").value);
  const found = words.length
    ? matches(words, selected().finding)
    : neighbours(proposalFor(selected()));
  results = found
    .slice(0, RESULTS)
    .map((result) => ({ ...result, objection: objectionTo(result) }));
  active = Math.max(
    0,
    results.findIndex(({ objection }) => !objection),
  );
  const more = found.length > RESULTS ? `; the first ${RESULTS} are shown` : "";
  $("picker-count").textContent =
    `${counted(found.length, words.length ? "concept" : "nearby concept")}${more}`;
  drawResults();
}

export function openPicker() {
  const finding = selected()?.finding;
  if (!finding || !takesParent(finding)) return;
  $("picker-title").textContent =
    `Choose a ${job === "map" ? "target" : "parent"} for ${quoted(finding)}`;
  $("picker-search").value = "";
  $("picker").showModal();
  searchParents();
}

$("picker-search").oninput = searchParents;
$("picker-search").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || (!step && event.key !== "Enter")) return;
  event.preventDefault();
  if (!step) return pick(results[active]);
  active = Math.max(0, Math.min(active + step, results.length - 1));
  drawResults();
};
