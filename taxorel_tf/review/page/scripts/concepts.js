// The page's two trees: the one that gives parents, and the one of new terms or mapped concepts.

import { data, job } from "./data.js";
import { Tree } from "./tree.js";

export const taxonomy = new Tree(data.taxonomy);
export const subjects = new Tree(data.source ?? {});

export const isNewTerm = ({ kind }) => kind === "new_term" || kind === "known_term";

/** The tree that holds a finding's own concept. */
export function homeOf(finding) {
  return isNewTerm(finding) || finding.kind === "mapping" ? subjects : taxonomy;
}

/** A concept's tree and index, or undefined if it is not there. */
export function locate(tree, id) {
  return tree.indices.has(id) ? { tree, index: tree.indices.get(id) } : undefined;
}

export const locateParent = (parent) => locate(parent.is_new ? subjects : taxonomy, parent.id);

// `build` has joined synonyms into one concept, but each can be split off again.
if (job !== "audit") for (const finding of data.findings) homeOf(finding).include(finding);
