// Draws what can be done about the selected entry, and the boxes that refine it.

import { changesOf, sentenceOf } from "./changes.js";
import { isNewTerm, locateParent, subjects } from "./concepts.js";
import { data, job } from "./data.js";
import { $, element, fill, isolated, redraw } from "./dom.js";
import { isGroup, verdictFor } from "./entries.js";
import { isSameOption, proposalFor, takesParent } from "./proposal.js";
import { selected } from "./queue.js";
import { counted, number, quoted, scoreText } from "./text.js";
import { MARKS, headline } from "./wording.js";

const EXACT = "skos:exactMatch";
const BROAD = "skos:broadMatch";
const MEMBERS_LISTED = 200;
const NUMBER_KEYS = 9;

export function choose(option) {
  proposalFor(selected()).choose(option);
  redraw();
}

/** Makes any concept of the two trees the chosen parent. */
export function chooseConcept({ tree, index }) {
  const choice = { ...tree.named(index), ...(tree === subjects && { is_new: true }) };
  const { alternatives = [] } = selected().finding;
  choose({
    choice: alternatives.find((one) => isSameOption({ choice: one }, { choice })) ?? choice,
  });
}

/** The path above a concept, in words. */
export function contextOf({ tree, index }) {
  if (tree === subjects) return "another new term";
  const terms = tree
    .path(index)
    .slice(0, -1)
    .map((step) => tree.terms[step]);
  return (terms.length > 4 ? ["…", ...terms.slice(-3)] : terms).join(" › ");
}

function remedyText({ remedy }, entry) {
  if (remedy === "remove")
    return isGroup(entry) ? "Only remove these edges" : "Only remove this edge";
  if (isGroup(entry) && !remedy) return "As proposed for each";
  const [change] = changesOf({ ...entry.finding, verdict: "accept", remedy });
  if (change && (change.action !== "place" || job === "audit")) return sentenceOf(change);
  return { audit: "Change nothing", build: "No parent" }[job] ?? "Nothing fits well";
}

function optionLine(option, key, proposal) {
  const { choice } = option;
  const { opinion } = proposal.entry.finding;
  const found = choice && locateParent(choice);
  const objection = choice && proposal.objection(choice);
  const checked = isSameOption(option, proposal.option);
  const radio = element("input", {
    type: "radio",
    name: "option",
    checked,
    onchange: () => choose(option),
  });
  radio.dataset.key = key;
  const tags = [
    choice?.predicate && (choice.predicate === EXACT ? "exact" : "broader"),
    choice?.children?.length && `above ${number(choice.children.length)} of its children`,
    choice && choice.id === opinion?.choice && `${opinion.model}’s choice`,
  ];
  return element(
    "label",
    "option",
    radio,
    element("kbd", key ? "" : "blank", key || "·"),
    element(
      "span",
      choice ? "name" : "",
      choice ? isolated(choice.term || choice.id) : remedyText(option, proposal.entry),
    ),
    ...tags.map((tag) => tag && element("span", "tag note", tag)),
    element(
      "span",
      objection ? "context error" : "context",
      objection || (found && isolated(contextOf(found))),
    ),
    element("span", "mark", scoreText(choice?.score)),
  );
}

function box(checked, onchange, ...label) {
  const input = element("input", {
    type: "checkbox",
    checked,
    onchange: () => onchange(input.checked),
  });
  return element("label", "box", input, element("span", "", ...label));
}

function variants({ entry: { finding }, option, options }) {
  const { choice, remedy } = option;
  if (!choice) return [];
  if (finding.kind === "mapping") {
    const flip = (isExact) => choose({ choice: { ...choice, predicate: isExact ? EXACT : BROAD } });
    return [
      box(
        choice.predicate === EXACT,
        flip,
        "The two mean the same, rather than the target being broader",
      ),
    ];
  }
  if (isNewTerm(finding)) {
    const offered = options.find((other) => isSameOption(other, option)).choice.children ?? [];
    const isTicked = (child) => choice.children?.some(({ id }) => id === child.id) ?? false;
    return offered.map((child) => {
      const tick = (isOn) =>
        choose({
          choice: {
            ...choice,
            children: offered.filter((one) => (one === child ? isOn : isTicked(one))),
          },
        });
      return box(isTicked(child), tick, `Move ${quoted(child)} under the new term`);
    });
  }
  const isMove = finding.replaces || finding.kind === "doubtful_edge";
  if (!isMove || data.taxonomy.isSingleParent) return [];
  const keep = (isKept) => choose({ choice, remedy: isKept ? "add" : undefined });
  return [box(remedy === "add", keep, "Keep the present parent too")];
}

function memberLines({ entry, ticked }, showMember) {
  if (!isGroup(entry)) return [];
  const lines = entry.members.slice(0, MEMBERS_LISTED).map((member) => {
    const tick = (isOn) => {
      ticked[isOn ? "add" : "delete"](member);
      redraw();
    };
    const { suggested_parent: id, suggested_parent_term: term, parent } = member.finding;
    const aside = MARKS[verdictFor(member)] ?? (id && parent && id !== parent && `→ ${term || id}`);
    const line = box(
      ticked.has(member),
      tick,
      ...headline(member.finding),
      aside && element("span", "link", ` ${aside}`),
    );
    line.onpointerenter = line.control.onfocus = () => showMember(member.finding);
    return line;
  });
  const rest = entry.members.length - lines.length;
  return [
    ...lines,
    rest > 0 &&
      element("p", "link", `The verdict also holds for ${counted(rest, "further finding")}.`),
  ];
}

export function drawOptions(proposal, { openPicker, showMember }) {
  let numbered = 0;
  const keyFor = (option) =>
    option.remedy === "remove" ? "x" : ++numbered <= NUMBER_KEYS ? String(numbered) : "";
  const { finding } = proposal.entry;
  const isOnlyNews = finding.kind === "upside_down";
  fill($("members"), memberLines(proposal, showMember));
  fill(
    $("options"),
    isOnlyNews
      ? []
      : proposal.options.map((option) => optionLine(option, keyFor(option), proposal)),
  );
  const label = job === "map" ? "Another target… " : "Another parent… ";
  const search = element(
    "button",
    { id: "show-picker", onclick: openPicker },
    label,
    element("kbd", "", "p"),
  );
  fill($("variants"), [takesParent(finding) && search, ...variants(proposal)]);
}
