// The browser's copy of the verdicts. Each is stored apart, so that two tabs lose nothing.

import { data } from "./data.js";

const PREFIX = `taxorel/${data.draftName}/`;

/** `isKept` is false once the browser has refused storage; the page then works without. */
export const storage = { isKept: true };

function attempt(action) {
  try {
    return action();
  } catch {
    storage.isKept = false;
  }
}

export const readStored = (name) => attempt(() => JSON.parse(localStorage.getItem(name)));

export const readDraft = (key) => readStored(PREFIX + key);

export function writeDraft(key, value) {
  attempt(() =>
    value
      ? localStorage.setItem(PREFIX + key, JSON.stringify(value))
      : localStorage.removeItem(PREFIX + key),
  );
}

/** A mark records that something has been done once. */
export const mark = (name) => attempt(() => localStorage.setItem(`taxorel/done/${name}`, "true"));
export const isMarked = (name) => Boolean(readStored(`taxorel/done/${name}`));

/** Calls `take(key, value)` for all that is stored, and later for what other tabs store. */
export function followDraft(take, afterOtherTab) {
  const offer = (name) =>
    name?.startsWith(PREFIX) && take(name.slice(PREFIX.length), readStored(name));
  attempt(() => Object.keys(localStorage))?.forEach(offer);
  let timer;
  addEventListener("storage", ({ key }) => {
    if (!key?.startsWith(PREFIX)) return;
    offer(key);
    clearTimeout(timer);
    timer = setTimeout(afterOtherTab);
  });
}
