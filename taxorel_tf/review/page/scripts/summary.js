// The dialog that lists the accepted changes, and exports them.

import { acceptedChanges, sentenceOf } from "./changes.js";
import { changesAsCsv } from "./csv.js";
import { data, job } from "./data.js";
import { $, download, element } from "./dom.js";
import { recordsToSave, save } from "./files.js";
import { KgclScript } from "./kgcl.js";
import { counted, number } from "./text.js";

const SENTENCES_LISTED = 200;

function listSentences(list, items, sentence = String) {
  const lines = items.slice(0, SENTENCES_LISTED).map(sentence);
  if (items.length > lines.length) lines.push(`and ${number(items.length - lines.length)} more`);
  list.replaceChildren(...lines.map((line) => element("li", "", line)));
  list.hidden = !lines.length;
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

$("summary-save").onclick = save;
