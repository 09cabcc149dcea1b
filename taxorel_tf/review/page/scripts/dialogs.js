// The dialogs for deciding many entries at once, and for seeing and exporting the changes.

import { acceptedChanges, sentenceOf } from "./changes.js";
import { changesAsCsv } from "./csv.js";
import { data, job } from "./data.js";
import { $, download, element } from "./dom.js";
import { statusOf } from "./entries.js";
import { recordsToSave, save } from "./files.js";
import { KgclScript } from "./kgcl.js";
import { Proposal } from "./proposal.js";
import { queue } from "./queue.js";
import { counted, number } from "./text.js";
import { decideMany, obstacleTo } from "./verdicts.js";

const SENTENCES_LISTED = 200;

function listSentences(list, items, sentence = String) {
  const lines = items.slice(0, SENTENCES_LISTED).map(sentence);
  if (items.length > lines.length) lines.push(`and ${number(items.length - lines.length)} more`);
  list.replaceChildren(...lines.map((line) => element("li", "", line)));
  list.hidden = !lines.length;
}

function drawBulk() {
  const least = $("bulk-score").valueAsNumber;
  const open = queue.passed.filter(
    (entry) => statusOf(entry) === "open" && (entry.finding.score ?? 0) >= least,
  );
  // An entry with nothing proposed needs the curator's own choice.
  const proposals = open
    .map((entry) => new Proposal(entry))
    .filter((proposal) => !obstacleTo(proposal));
  const acceptable = proposals.filter(({ changes }) =>
    changes.some(({ action }) => action !== "place"),
  );
  const without = open.length - acceptable.length;
  $("bulk-count").textContent =
    `${counted(open.length, "item")}${without ? `, of which ${number(without)} with no change to accept` : ""}.`;
  listSentences(
    $("bulk-changes"),
    acceptable.flatMap(({ changes }) => changes),
    sentenceOf,
  );
  const buttons = [
    ["accept", "Accept", acceptable.map(({ entry }) => entry)],
    ["reject", "Reject", open],
  ];
  for (const [verdict, label, many] of buttons) {
    const onclick = () => decideMany(many, verdict);
    Object.assign($(`bulk-${verdict}`), {
      textContent: `${label} ${number(many.length)}`,
      disabled: !many.length,
      onclick,
    });
  }
}

export function openBulk() {
  drawBulk();
  $("bulk").showModal();
}

export function openSummary() {
  const changes = acceptedChanges(recordsToSave());
  const script = new KgclScript(changes);
  $("summary-title").textContent = changes.length
    ? counted(changes.length, "change")
    : "No change is accepted yet";
  listSentences($("summary-changes"), changes, sentenceOf);
  $("omissions").hidden = !script.omissions.length || job === "map";
  $("omissions").firstElementChild.textContent =
    `KGCL leaves out ${number(script.omissions.length)}, unlike the command above`;
  listSentences($("omissions").lastElementChild, script.omissions);
  $("download-csv").disabled = !changes.length;
  $("download-kgcl").disabled = !script.commands.size;
  $("download-csv").onclick = () => download(`${data.changesName}.csv`, changesAsCsv(changes));
  $("download-kgcl").onclick = () => download(`${data.changesName}.kgcl`, script.text);
  $("summary").showModal();
}

$("bulk-score").oninput = drawBulk;
$("bulk-score").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  $("bulk-accept").focus();
};
$("summary-save").onclick = save;
