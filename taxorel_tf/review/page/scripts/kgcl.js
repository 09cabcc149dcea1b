// Changes as KGCL commands, as kgcl.py writes them.

import { sentenceOf } from "./changes.js";
import { taxonomy } from "./concepts.js";
import { data } from "./data.js";
import { parentOf } from "./records.js";

const CURIE = /^\w+:(?!\/)[\w.-]+$/;
const UNQUOTABLE = /['\\\x00-\x1f\x7f-\x9f\u2028\u2029]/;
const UNSAFE_IN_ID = /[\s<>"\\\x00-\x1f\x7f-\x9f]/g;

function kgclNode({ id, term }) {
  if (CURIE.test(id)) return id;
  if (id === term && !UNQUOTABLE.test(id)) return `'${id}'`;
  return `<${id.replace(UNSAFE_IN_ID, (unsafe) => encodeURIComponent(unsafe))}>`;
}

function edgeCommand(verb, child, parent) {
  const nodes = [child, { id: data.header.predicate }, parent].map(kgclNode);
  return `${verb} edge ${nodes.join(" ")}`;
}

/** Distinct commands in order, and a sentence for each thing that they leave out. */
export class KgclScript {
  commands = new Set();
  omissions = [];
  #merges = new Map();
  #created = new Map();

  constructor(changes) {
    for (const change of changes)
      if (change.action === "merge" && !change.is_new) this.#plan(change);
    for (const change of changes)
      if (this.#create(change)) this.#created.set(change.id, change.term);
    for (const change of changes) this.#edit(change);
    for (const merge of this.#merges.values()) this.#moveChildren(merge);
    for (const merge of this.#merges.values()) {
      const survivor = kgclNode(this.#survivor(merge));
      this.commands.add(`obsolete ${kgclNode(merge)} with replacement ${survivor}`);
    }
  }

  get text() {
    return [...this.commands].map((command) => `${command}\n`).join("");
  }

  #omit(change, reason) {
    this.omissions.push(`${sentenceOf(change)}: ${reason}`);
    return false;
  }

  #addText(change, before, text, after) {
    if (UNQUOTABLE.test(text)) return this.#omit(change, `KGCL cannot quote “${text}”`);
    this.commands.add(`${before} '${text}'${after}`);
    return true;
  }

  #addSynonym(change, synonym, concept) {
    this.#addText(change, "create exact synonym", synonym, ` for ${kgclNode(concept)}`);
  }

  #survivor(concept) {
    while (this.#merges.has(concept.id)) concept = parentOf(this.#merges.get(concept.id));
    return concept;
  }

  #plan(merge) {
    if (this.#merges.has(merge.id) || this.#survivor(parentOf(merge)).id === merge.id) {
      this.#omit(merge, "an earlier merge rules it out");
    } else this.#merges.set(merge.id, merge);
  }

  #create(change) {
    if (change.action !== "create") return false;
    if (!CURIE.test(change.id) && !/^https?:\/\//.test(change.id)) {
      return this.#omit(change, "KGCL needs a CURIE or IRI as the new term's id");
    }
    if ((this.#created.get(change.id) ?? change.term) !== change.term) {
      return this.#omit(change, "another new term has its id");
    }
    const concept = kgclNode(change);
    if (!this.#addText(change, `create node ${concept}`, change.term, "")) return false;
    if (change.definition)
      this.#addText(change, "add definition", change.definition, ` to ${concept}`);
    for (const synonym of change.synonyms ?? []) this.#addSynonym(change, synonym, change);
    return true;
  }

  #isCreated(id, term) {
    return this.#created.has(id) && (!term || this.#created.get(id) === term);
  }

  #edit(change) {
    const { action, id, is_new } = change;
    if (action === "map" || action === "place") {
      this.#omit(change, "KGCL has no such command");
    } else if (action === "merge") {
      const known = this.#survivor(parentOf(change));
      if (is_new && change.term !== known.term) this.#addSynonym(change, change.term, known);
    } else if (action === "create" && !this.#isCreated(id, change.term)) {
      return;
    } else if (change.parent_is_new && !this.#isCreated(change.new_parent, change.new_parent_term)) {
      this.#omit(change, "its new parent is not created");
    } else if (this.#merges.has(id) && !is_new) {
      this.#omit(change, "the concept is merged away");
    } else {
      if (change.parent) this.commands.add(edgeCommand("delete", change, parentOf(change)));
      const parent = this.#survivor({ id: change.new_parent, term: change.new_parent_term });
      if (parent.id === id) this.#omit(change, "its new parent is merged into it");
      else if (parent.id) this.commands.add(edgeCommand("create", change, parent));
    }
  }

  #moveChildren(merge) {
    const survivor = this.#survivor(merge);
    const placed = new Set(taxonomy.childrenOf(survivor.id)?.map(({ id }) => id));
    for (const child of taxonomy.childrenOf(merge.id) ?? merge.children ?? []) {
      const deletion = edgeCommand("delete", child, merge);
      if (this.commands.has(deletion)) continue;
      this.commands.add(deletion);
      if (child.id === survivor.id) this.#passOnParents(merge, survivor);
      else if (!placed.has(child.id) && !this.#merges.has(child.id)) {
        this.commands.add(edgeCommand("create", child, survivor));
      }
    }
  }

  /** A concept that is merged into its own child leaves it its place. */
  #passOnParents(merge, survivor) {
    for (const parent of taxonomy.parents[taxonomy.indices.get(merge.id)] ?? []) {
      const heir = this.#survivor(taxonomy.named(parent));
      if (heir.id !== survivor.id) this.commands.add(edgeCommand("create", survivor, heir));
    }
  }
}
