// Words and numbers, for reading and for searching.

const NUMBERS = new Intl.NumberFormat("en");

export const number = (count) => NUMBERS.format(count);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const spaced = (name) => name.replaceAll("_", " ");
export const scoreText = (score) => score?.toFixed(2) ?? "";
export const quoted = ({ id, term }) => `“${term || id}”`;

export function folded(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
}

export const wordsOf = (query) => folded(query).split(/\s+/).filter(Boolean);
export const hasAll = (text, words) => words.every((word) => text.includes(word));
