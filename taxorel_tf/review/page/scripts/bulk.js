// The dialog for deciding many entries at once.

import { sentenceOf } from "./changes.js";
import { $, element } from "./dom.js";
import { statusOf } from "./entries.js";
import { Proposal } from "./proposal.js";
import { queue } from "./queue.js";
import { counted, number, quoted, scoreText } from "./text.js";
import { decideMany, obstacleTo } from "./verdicts.js";

const LINES_LISTED = 300;

/** Each with its `entry`, its `changes` if it can be accepted, and whether it `isTicked`. */
let items = [];

function itemFor(entry) {
  const proposal = new Proposal(entry);
  // An entry with nothing proposed needs the curator's own choice.
  const changes = obstacleTo(proposal)
    ? []
    : proposal.changes.filter(({ action }) => action !== "place");
  return { entry, changes, isTicked: true };
}

function itemLine(item) {
  const { entry, changes } = item;
  const onchange = ({ target }) => {
    item.isTicked = target.checked;
    drawBulkButtons();
  };
  const further =
    changes.length > 1 ? `, and ${counted(changes.length - 1, "further change")}` : "";
  const text = changes.length
    ? sentenceOf(changes[0]) + further
    : `${quoted(entry.finding)} has no change to accept`;
  const input = element("input", { type: "checkbox", checked: true, onchange });
  return element(
    "label",
    "box",
    input,
    element("span", "", text),
    element("span", "mark", scoreText(entry.finding.score)),
  );
}

function drawBulkButtons() {
  const ticked = items.filter(({ isTicked }) => isTicked);
  const buttons = [
    ["accept", "Accept", ticked.filter(({ changes }) => changes.length)],
    ["reject", "Reject", ticked],
  ];
  for (const [verdict, label, many] of buttons) {
    Object.assign($(`bulk-${verdict}`), {
      textContent: `${label} ${number(many.length)}`,
      disabled: !many.length,
      onclick: () =>
        decideMany(
          many.map(({ entry }) => entry),
          verdict,
        ),
    });
  }
}

function drawBulk() {
  const least = $("bulk-score").valueAsNumber;
  const isTaken = (entry) => statusOf(entry) === "open" && (entry.finding.score ?? 0) >= least;
  items = queue.passed.filter(isTaken).map(itemFor);
  // The least sure are those worth a look.
  const listed = items
    .toSorted((a, b) => (a.entry.finding.score ?? 0) - (b.entry.finding.score ?? 0))
    .slice(0, LINES_LISTED);
  const part =
    listed.length < items.length ? `, of which the ${listed.length} least sure are listed` : "";
  $("bulk-count").textContent = items.length
    ? `${counted(items.length, "item")}${part}. Untick any to leave it undecided.`
    : "There are none.";
  $("bulk-items").replaceChildren(...listed.map(itemLine));
  $("bulk-items").hidden = !items.length;
  drawBulkButtons();
}

export function openBulk() {
  drawBulk();
  $("bulk").showModal();
}

$("bulk-score").oninput = drawBulk;
$("bulk-score").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  $("bulk-accept").focus();
};
