// An entry is one line of the queue: a finding or a group, or a decision of an earlier review.

import { data } from "./data.js";
import { allRecords, recordAt } from "./decisions.js";
import { keysOf } from "./records.js";

function entryOf(finding, isEarlier = false) {
  const members = (finding.members ?? [finding]).map((one) => ({
    finding: one,
    keys: keysOf(one),
  }));
  return { finding, members, isEarlier };
}

export const currentEntries = data.findings.map((finding) => entryOf(finding));
export const entries = [...currentEntries];

const listedKeys = new Set(entries.flatMap(({ members }) => members.flatMap(({ keys }) => keys)));

export const isListed = (key) => listedKeys.has(key);

/** Gives an entry to each decision on a finding that this page does not list. */
export function listEarlierDecisions() {
  for (const [key, record] of allRecords()) {
    if (listedKeys.has(key)) continue;
    listedKeys.add(key);
    entries.push(entryOf({ level: "note", ...record }, true));
  }
}

export const recordFor = ({ keys }) => recordAt(keys.find(recordAt));
export const verdictFor = (member) => recordFor(member)?.verdict ?? "open";
export const isGroup = (entry) => Boolean(entry.finding.members);

/** open, skip, accept or reject. A group is open until each member has a verdict. */
export function statusOf({ members }) {
  if (members.length === 1) return verdictFor(members[0]);
  const verdicts = new Set(members.map(verdictFor));
  return ["open", "skip", "accept", "reject"].find((verdict) => verdicts.has(verdict));
}
