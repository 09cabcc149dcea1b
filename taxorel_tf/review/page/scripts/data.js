// What payload.py has put in the page.

import { $ } from "./dom.js";

export const data = JSON.parse($("data").textContent);
export const { rules } = data;
export const { job } = data.header;
