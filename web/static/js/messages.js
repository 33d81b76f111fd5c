// Telling the user: passing notices, empty states and errors.

import { searchUrl } from "./api.js";
import { button, byId, el, fill, icon } from "./dom.js";

const TOAST_MS = 8000;
const node = byId("toast");
let timer;

export function toast(...content) {
  // Shown afresh, so that it lies above a dialog that opened since. Outside an open viewer it could not be clicked.
  node.togglePopover(false);
  (document.querySelector("#viewer[open]") ?? document.body).append(node);
  node.togglePopover(true);
  fill(node, ...content);
  clearTimeout(timer);
  timer = setTimeout(dismissToast, TOAST_MS);
}

export const dismissToast = () => node.togglePopover(false);

export const emptyState = (picture, heading, ...rest) =>
  el("div", { class: "empty" }, icon(picture), el("h2", {}, heading), ...rest);

/** An error in place. A refused query is repeated with its fault marked; anything else can be retried. */
export function problem(error, retry) {
  const { query, position, length, suggestion } = error.details ?? {};
  return el(
    "div",
    { class: "problem", role: "alert" },
    el("strong", {}, error.message),
    Number.isInteger(position) && marked(query, position, length),
    suggestion && el("a", { class: "button", href: searchUrl(suggestion) }, `Search for ${suggestion}`),
    query === undefined && button({ class: "button", onclick: retry }, "Try again"),
  );
}

function marked(query, position, length) {
  const letters = [...query]; // The server counts code points.
  const part = (from, to) => letters.slice(Math.max(from, 0), to).join("");
  const end = position + Math.max(length ?? 1, 1);
  return el("pre", {}, part(position - 80, position), el("mark", {}, part(position, end) || "␣"), part(end, end + 80));
}
