// Changes as the table of exports.py, in CSV.

import { rules } from "./data.js";

function csvCell(value = "") {
  // A spreadsheet runs a cell that starts like a formula.
  const text = [value]
    .flat()
    .join("|")
    .replace(/^(?=[=+\-@\t\r])/, "'");
  return /[,"\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function changesAsCsv(changes) {
  const actions = new Set(changes.map(({ action }) => action));
  const further = Object.entries(rules.furtherColumns).filter(([action]) => actions.has(action));
  const columns = [...rules.changeColumns, ...further.flatMap(([, names]) => names)];
  const rows = [columns, ...changes.map((change) => columns.map((name) => change[name]))];
  // Excel needs the byte-order mark to read the file as UTF-8.
  return "\ufeff" + rows.map((row) => `${row.map(csvCell).join(",")}\n`).join("");
}
