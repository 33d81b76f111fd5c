// The search page's state, which lives in its address.

import { url } from "../api.js";

export function readAddress() {
  const parameters = new URLSearchParams(location.search);
  return {
    search: Object.fromEntries(["q", "sort", "loose", "view"].map((name) => [name, parameters.get(name) ?? ""])),
    editor: Boolean(parameters.get("editor")),
    picture: Number(parameters.get("picture")) || null,
  };
}

/** The address of the current search with some changes. */
export const addressWith = (changes) => url("/", { ...readAddress().search, ...changes });

/** The pose editor stays open wherever a link leads, until it is closed. */
export function withEditor(address, open = readAddress().editor) {
  const whole = new URL(address, location);
  if (open) whole.searchParams.set("editor", 1);
  return whole.href;
}

/** Adds to what the browser remembers for this entry of its history. */
export const remember = (more, address) =>
  history.replaceState({ ...history.state, ...more }, "", address && withEditor(address));
