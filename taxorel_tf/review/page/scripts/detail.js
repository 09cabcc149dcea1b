// Draws the selected entry: why it was raised, the evidence, and the change that it asks for.

import { card } from "./cards.js";
import { sentenceOf } from "./changes.js";
import { homeOf, locate, locateParent, taxonomy } from "./concepts.js";
import { data, job } from "./data.js";
import { $, element, fill, isolated } from "./dom.js";
import { currentEntries, recordFor, statusOf } from "./entries.js";
import { chooseConcept, drawOptions } from "./options.js";
import { openPicker } from "./picker.js";
import { Proposal, acceptanceOf, isAboutEdge, proposalFor, takesParent } from "./proposal.js";
import { selected } from "./queue.js";
import { parentOf } from "./records.js";
import { counted, quoted, scoreText, spaced } from "./text.js";
import { obstacleTo } from "./verdicts.js";
import { MARKS, headline, kindName } from "./wording.js";

let drawn;

function tagsOf(entry) {
  const { finding } = entry;
  const { level, score, relation } = finding;
  const status = statusOf(entry);
  const isJudged = relation !== "unreadable";
  const tags = [
    [level, job === "audit" && level],
    ["note", kindName(finding)],
    [
      "note",
      !isJudged
        ? "not judged"
        : job === "audit" && score !== undefined && `score ${scoreText(score)}`,
    ],
    [
      "note",
      job === "audit" &&
        isJudged &&
        relation &&
        relation !== "is_a" &&
        `the model reads: ${spaced(relation)}`,
    ],
    ["note", entry.isEarlier && "from an earlier review"],
    [status, MARKS[status]],
  ];
  return tags.map(([style, text]) => text && element("span", `tag ${style}`, text));
}

function opinionOf({ opinion, parent, parent_term, suggested_parent, suggested_parent_term }) {
  if (!opinion) return [];
  const asked = parent
    ? { id: parent, term: parent_term }
    : { id: suggested_parent, term: suggested_parent_term };
  const chance = `${Math.round(100 * (opinion.probability ?? 0))}% that it belongs ${asked.id ? `under ${quoted(asked)}` : "here"}.`;
  const choice = opinion.choice
    ? `It chooses ${quoted({ id: opinion.choice, term: opinion.choice_term })}.`
    : "It chooses none of the parents offered.";
  return [
    element("small", "", "Second opinion of the language model ", isolated(opinion.model)),
    element("p", "", `${chance} ${choice}`),
    opinion.reason && element("q", { dir: "auto" }, opinion.reason),
  ];
}

function cardsOf(finding, choice) {
  if (finding.kind === "upside_down") return [];
  const home = homeOf(finding);
  const choose = takesParent(finding) ? chooseConcept : undefined;
  const isNamesake =
    ["duplicate_term", "known_term"].includes(finding.kind) ||
    (finding.kind === "built_edge" && !choice);
  const other = finding.replaces ?? ((isAboutEdge(finding) || isNamesake) && parentOf(finding));
  const role = { place: "New term", map: "Source concept" }[job] ?? "Concept";
  const own = { choose: home === taxonomy ? choose : undefined, firstParent: other?.id };
  const cards = [card(role, finding, locate(home, finding.id), own)];
  if (other?.id) {
    const otherRole = isNamesake ? "Other concept" : "Present parent";
    cards.push(
      card(otherRole, other, locate(taxonomy, other.id), { choose, isBrief: !isNamesake }),
    );
  }
  if (choice) {
    cards.push(
      card(
        job === "map" ? "Target concept" : job === "build" ? "Parent" : "New parent",
        choice,
        locateParent(choice),
        { choose },
      ),
    );
    cards.at(-1).classList.add("chosen");
  }
  return cards;
}

function changeText(proposal) {
  const [first, ...others] = proposal.changes;
  if (obstacleTo(proposal)) return obstacleTo(proposal);
  if (!first) return "No change";
  const parents = taxonomy.parents[taxonomy.indices.get(first.id)] ?? [];
  if (
    first.action === "remove" &&
    !others.length &&
    parents.every((up) => taxonomy.ids[up] === first.parent)
  ) {
    return `${sentenceOf(first)}, which leaves it with no parent`;
  }
  const awaited =
    first.parent_is_new && !acceptanceOf(first.new_parent) ? ", once that is accepted too" : "";
  return `${sentenceOf(first)}${awaited}${others.length ? `, and ${counted(others.length, "further change")}` : ""}`;
}

function drawVerdictBar(entry) {
  for (const id of ["accept", "reject", "skip", "note"]) $(id).disabled = !entry;
  const status = entry && statusOf(entry);
  const proposal = entry && proposalFor(entry);
  const isAsAccepted =
    status === "accept" &&
    JSON.stringify(proposal.changes) === JSON.stringify(new Proposal(entry).changes);
  $("change-label").textContent = !entry ? "" : isAsAccepted ? "Accepted" : "If you accept";
  $("change").textContent = entry ? changeText(proposal) : "";
  $("accept").ariaPressed = String(isAsAccepted);
  for (const verdict of ["reject", "skip"]) $(verdict).ariaPressed = String(status === verdict);
  const note = (entry && entry.members.map(recordFor).find((record) => record?.note)?.note) ?? "";
  if ($("note").value !== note) $("note").value = note;
}

export function drawDetail() {
  const entry = selected();
  $("detail").hidden = !entry;
  $("empty").hidden = Boolean(entry);
  $("empty").textContent = currentEntries.length
    ? "Nothing fits these filters. Esc clears them."
    : "Nothing to review.";
  drawVerdictBar(entry);
  if (!entry) return;

  // The inputs are drawn anew, so the focus passes to the one in the same position.
  const inputs = () => [...$("detail").querySelectorAll("input")];
  const focused = inputs().indexOf(document.activeElement);
  const { finding } = entry;
  const proposal = proposalFor(entry);
  const isLead =
    finding.level !== "error" &&
    finding.relation !== "unreadable" &&
    ["doubtful_edge", "missing_edge"].includes(finding.kind);
  fill($("tags"), tagsOf(entry));
  fill($("headline"), headline(finding, proposal.option.choice));
  fill($("message"), [finding.message]);
  fill($("real-share"), [isLead && !finding.opinion && data.realShares[finding.level]]);
  fill($("opinion"), opinionOf(finding));
  const showMember = (member) => fill($("cards"), cardsOf(member, proposal.option.choice));
  drawOptions(proposal, { openPicker, showMember });
  showMember(finding);
  if (entry === drawn) inputs()[focused]?.focus();
  else $("detail").scrollTop = 0;
  drawn = entry;
}
