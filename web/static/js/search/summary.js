// What stands above the grid: the total, the query as understood, and notes.

import { url } from "../api.js";
import { byId, el, fill, icon } from "../dom.js";
import { counted } from "../format.js";
import { emptyState, problem } from "../messages.js";
import { miniature } from "../pose/editor.js";
import { placed } from "../pose/placing.js";
import { addressWith, readAddress } from "./address.js";
import { drawnPose } from "./terms.js";

export function showSummary({ query, total, parts, notes }) {
  const canLoosen = notes.some(({ kind }) => kind === "loose");
  const loosen = canLoosen && el("a", { class: "button", href: addressWith({ loose: 1 }), "data-stay": "" }, "More, less certain");
  byId("total").textContent = counted(total, "picture");
  const hadFocus = document.activeElement.closest("#chips, #notes, #message, #ending");
  const loose = readAddress().search.loose && chip("less certain too", { loose: "" });
  fill(byId("chips"), parts.map(({ term, label, without }) => chip(label, { q: without }, drawnPose(term))), loose);
  fill(byId("notes"), notes.filter(({ kind }) => kind !== "loose" && kind !== "empty").map(note));
  fill(byId("message"), total === 0 && nothing(query, notes.find(({ kind }) => kind === "empty"), loosen));
  if (hadFocus) byId("main").focus({ preventScroll: true });
  fill(byId("ending"), total > 0 && loosen);
  byId("q").setAttribute("aria-invalid", false);
}

export function showFailure(error, retry) {
  byId("total").textContent = "No results";
  for (const id of ["chips", "notes", "ending"]) fill(byId(id));
  fill(byId("message"), problem(error, retry));
  byId("q").setAttribute("aria-invalid", error.details?.query !== undefined);
}

function chip(label, removal, pose) {
  const figure = pose && el("a", { class: "drawn", href: addressWith({ editor: 1 }), "aria-label": "Edit the pose" }, miniature(placed(pose.joints), pose.off));
  const remove = el("a", { href: addressWith(removal), "aria-label": `Remove ${label}` }, icon("close"));
  return el("li", { class: "chip", title: label }, figure, el("span", {}, label), remove);
}

function note({ kind, text, count, query }) {
  const them = count === 1 ? "it" : "them";
  const show = query && el("a", { href: addressWith({ q: query }) }, kind === "spelling" ? "Search for that" : `Show ${them}`);
  const { q: from, sort, loose } = readAddress().search;
  const review = url("/review", { q: query, from, sort, loose });
  const judge = kind === "unsure" && el("a", { href: review }, `Review ${them}`);
  return el("li", {}, icon("info"), el("p", {}, text, show, judge));
}

function nothing(query, cause, loosen) {
  const without = cause?.query && el("a", { class: "button", href: addressWith({ q: cause.query }) }, "Search without it");
  if (query) return emptyState("search", "Nothing matches", el("p", {}, cause?.text ?? "Try other words."), without, loosen);
  const add = el("a", { class: "button", href: "/add" }, "Add a folder");
  return emptyState("picture", "No pictures yet", el("p", {}, "Pictures appear here while a scan works."), add);
}
