// A card shows a concept where it stands: its definition, paths, siblings and children.

import { taxonomy } from "./concepts.js";
import { element, isolated } from "./dom.js";
import { setBranch } from "./filters.js";
import { refilter, selectFirstOpen } from "./queue.js";
import { number } from "./text.js";

const PATH_STEPS = 12;
const PATHS = 6;
const RELATIVES = 8;
const MORE_RELATIVES = 100;

function branchButton({ tree, index }) {
  const onclick = () => {
    setBranch({ tree, index });
    refilter();
    selectFirstOpen();
  };
  const properties = { className: "step", title: "Show only this branch", onclick };
  return element("button", properties, isolated(tree.terms[index]));
}

function pathLine(tree, path) {
  const step = (index) => branchButton({ tree, index });
  const hidden = path.length - PATH_STEPS;
  const steps =
    hidden > 1
      ? [
          ...path.slice(0, 3).map(step),
          `(${number(hidden)} more)`,
          ...path.slice(3 + hidden).map(step),
        ]
      : path.map(step);
  return element("p", "path", ...steps.flatMap((node) => [node, " › "]));
}

function relatives(label, tree, indices, choose) {
  if (!indices.length) return undefined;
  const chip = (index) => {
    const title = tree.definitions[index];
    if (!choose) return element("span", { className: "chip", title }, isolated(tree.terms[index]));
    const onclick = () => choose({ tree, index });
    return element(
      "button",
      { className: "chip", title: `Choose this one. ${title}`, onclick },
      isolated(tree.terms[index]),
    );
  };
  const line = element("div", "relatives");
  const show = (count) => {
    const rest = indices.length - count;
    const onclick = () => show(count + MORE_RELATIVES);
    const more =
      rest > 0
        ? [element("button", { className: "chip more", onclick }, `${number(rest)} more`)]
        : [];
    line.replaceChildren(
      element("small", "", label),
      ...indices.slice(0, count).map(chip),
      ...more,
    );
  };
  show(RELATIVES);
  return line;
}

/** `found` locates the concept `named`, if it is there. `choose` makes a relative the parent. */
export function card(role, named, found, { choose, firstParent, isBrief } = {}) {
  const heading = [
    element("small", "", role),
    element("h3", { dir: "auto" }, found ? branchButton(found) : named.term || named.id),
    named.id !== named.term && element("p", "id", named.id),
  ];
  if (!found)
    return element("section", "card", ...heading, element("p", "absent", "Not in the taxonomy."));
  const { tree, index } = found;
  const isFirst = (parent) => tree.ids[parent] === firstParent;
  const parents = tree.parents[index].toSorted((a, b) => isFirst(b) - isFirst(a));
  const siblings = new Set(parents.flatMap((parent) => tree.children[parent]));
  siblings.delete(index);
  const paths = parents.slice(0, PATHS).map((parent) => pathLine(tree, tree.path(parent)));
  return element(
    "section",
    "card",
    ...heading,
    ...paths,
    !paths.length && tree === taxonomy && element("p", "path", "No parent"),
    tree.synonyms[index]?.length &&
      element("p", "synonyms", `Also: ${tree.synonyms[index].join("; ")}`),
    tree.definitions[index] &&
      element("p", { className: "definition", dir: "auto" }, tree.definitions[index]),
    relatives("Further parents", tree, parents.slice(PATHS), choose),
    !isBrief && relatives("Children", tree, tree.children[index], choose),
    relatives("Siblings", tree, [...siblings], choose),
  );
}
