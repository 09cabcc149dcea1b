// Small helpers for building the page. Users' text only ever enters it as text nodes.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...content) {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === "string" ? { className: properties } : properties);
  node.append(...content.filter(Boolean));
  return node;
}

/** A name, which may run right to left. */
export const isolated = (text) => element("bdi", "", text);

/** Replaces a node's content, and hides a node that has none. */
export function fill(node, content) {
  node.replaceChildren(...content.filter(Boolean));
  node.hidden = !node.hasChildNodes();
}

export function download(name, text) {
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** Asks every view to draw the present state; main.js listens. */
export const redraw = () => document.dispatchEvent(new Event("redraw"));

/** Says what has just happened, until the next verdict or move. */
export const announce = (text) => ($("notice").textContent = text);
