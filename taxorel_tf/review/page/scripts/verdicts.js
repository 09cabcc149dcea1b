// Giving verdicts and notes, and taking them back.

import { job } from "./data.js";
import { canUndo, discardEdits, edit, recordAt, setRecord, undoEdit } from "./decisions.js";
import { announce } from "./dom.js";
import { currentEntries, recordFor, statusOf } from "./entries.js";
import { Proposal, proposalFor } from "./proposal.js";
import { advance, queue, refresh, reveal, selected } from "./queue.js";
import { recordOf } from "./records.js";
import { counted, quoted } from "./text.js";

const DEEDS = { accept: "accepted", reject: "rejected", skip: "skipped", "": "cleared" };

/** The [key, record] pairs of a verdict. It replaces any that was given under a former key. */
function editsOf(proposal, verdict) {
  return proposal.records(verdict).flatMap(([{ keys }, record]) => [
    [keys[0], record.verdict || record.note ? record : undefined],
    ...keys
      .slice(1)
      .filter(recordAt)
      .map((key) => [key, undefined]),
  ]);
}

/** Why a proposal cannot be accepted as it is, or "". */
export function obstacleTo(proposal) {
  const { choice } = proposal.option;
  const objection = choice && proposal.objection(choice);
  if (objection) return `${quoted(choice)} ${objection}.`;
  const needsParent =
    job !== "audit" && job !== "build" && !choice && proposal.entry.finding.kind !== "known_term";
  return needsParent && !proposal.entry.isEarlier
    ? "Choose one of the list, or search for another."
    : "";
}

/** `verdict` is accept, reject or skip, or "" to clear. */
export function decide(verdict) {
  const entry = selected();
  if (!entry) return;
  const proposal = proposalFor(entry);
  if (!proposal.ticked.size) return announce("Tick the findings to decide.");
  if (verdict === "accept" && obstacleTo(proposal)) return announce(obstacleTo(proposal));
  const description = `${DEEDS[verdict]} ${quoted(entry.finding)}`;
  edit(editsOf(proposal, verdict), { entry, description });
  // In the tree the curator follows a term to its new place.
  const isMoved =
    queue.isTree && verdict === "accept" && proposal.option.choice?.id !== entry.finding.parent;
  if (isMoved && proposal.option.choice) reveal(entry);
  else if (verdict) advance();
  else refresh();
  const isDone = verdict && currentEntries.every((other) => statusOf(other) !== "open");
  announce(
    `You ${description}.${isDone ? " Nothing is left undecided: save, then see Changes for the next step." : ""}`,
  );
}

export function decideMany(many, verdict) {
  const description = `${DEEDS[verdict]} ${counted(many.length, "item")}`;
  edit(
    many.flatMap((entry) => editsOf(new Proposal(entry), verdict)),
    { entry: many[0], description },
  );
  advance();
  announce(`You ${description}.`);
}

/** A note alone is no verdict, so the list stays as it is while the curator types. */
export function writeNote(note) {
  for (const member of selected().members) {
    const record = {
      ...(recordFor(member) ?? recordOf(member.finding, {})),
      note: note || undefined,
    };
    setRecord(
      member.keys.find(recordAt) ?? member.keys[0],
      record.verdict || note ? record : undefined,
    );
  }
}

export function undo() {
  if (!canUndo()) return;
  const { entry, description } = undoEdit();
  if (entry) reveal(entry);
  else refresh();
  announce(`Undone: you had ${description}.`);
}

export function discardDraft() {
  discardEdits({ description: "discarded the draft" });
  refresh();
  announce("You discarded the draft. Undo brings it back.");
}
