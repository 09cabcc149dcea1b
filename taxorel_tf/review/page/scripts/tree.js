// A taxonomy, whose concepts are known by their indices. It may hold cycles.

import { folded, hasAll } from "./text.js";

export class Tree {
  #names;
  #towardsRoot;

  constructor({ ids = [], terms = [], definitions = [], synonyms = {}, edges = [] } = {}) {
    Object.assign(this, { ids, definitions, synonyms });
    this.terms = terms.map((term, index) => (term === 0 ? ids[index] : term));
    this.indices = new Map(ids.map((id, index) => [id, index]));
    this.parents = ids.map(() => []);
    this.children = ids.map(() => []);
    for (let at = 0; at < edges.length; at += 2) this.#join(edges[at], edges[at + 1]);
  }

  #join(child, parent) {
    if (child === parent) return;
    this.parents[child].push(parent);
    this.children[parent].push(child);
  }

  /** The index of a concept, which is added if it is not there. */
  include({ id, term, definition = "", synonyms }) {
    if (this.indices.has(id)) return this.indices.get(id);
    const index = this.ids.push(id) - 1;
    this.indices.set(id, index);
    this.terms.push(term || id);
    this.definitions.push(definition);
    this.synonyms[index] = synonyms;
    this.parents.push([]);
    this.children.push([]);
    this.#names = this.#towardsRoot = undefined;
    return index;
  }

  /** Gives a concept this one parent, or none. */
  move(child, parent) {
    if (this.parents[child][0] === parent) return;
    for (const old of this.parents[child].splice(0)) {
      this.children[old].splice(this.children[old].indexOf(child), 1);
    }
    if (parent !== undefined) this.#join(child, parent);
    this.#towardsRoot = undefined;
  }

  named(index) {
    return { id: this.ids[index], term: this.terms[index] };
  }

  childrenOf(id) {
    return this.children[this.indices.get(id)]?.map((child) => this.named(child));
  }

  /** These concepts, and all below them. */
  branch(tops) {
    const found = new Set(tops);
    for (const node of found) for (const child of this.children[node]) found.add(child);
    return found;
  }

  /** Each concept's parent on a shortest path to a root; -1 for a root, or the top of a cycle. */
  get towardsRoot() {
    if (this.#towardsRoot) return this.#towardsRoot;
    const steps = (this.#towardsRoot = new Array(this.ids.length).fill(undefined));
    const spread = (queue) => {
      for (const root of queue) steps[root] = -1;
      for (const node of queue) {
        for (const child of this.children[node]) {
          if (steps[child] !== undefined) continue;
          steps[child] = node;
          queue.push(child);
        }
      }
    };
    spread([...this.ids.keys()].filter((index) => !this.parents[index].length));
    for (const index of this.ids.keys()) {
      if (steps[index] === undefined) spread([this.#inCycleAbove(index)]);
    }
    return steps;
  }

  #inCycleAbove(index) {
    for (const seen = new Set(); !seen.has(index); index = this.parents[index][0]) seen.add(index);
    return index;
  }

  /** The concepts from a root down to this one. */
  path(index) {
    const path = [];
    for (let step = index; step >= 0; step = this.towardsRoot[step]) path.push(step);
    return path.reverse();
  }

  /** A concept's term, synonyms and id, folded for search, one a line. */
  names(index) {
    this.#names ??= this.ids.map((id, at) =>
      folded([this.terms[at], ...(this.synonyms[at] ?? []), id].join("\n")),
    );
    return this.#names[index];
  }

  /** The concepts that have all these words among their names. */
  search(words) {
    return [...this.ids.keys()].filter((index) => hasAll(this.names(index), words));
  }
}
