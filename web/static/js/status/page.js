// The status page: the running scan, counts, folders and unreadable files.

import { get, searchUrl, send } from "../api.js";
import { button, byId, el, fill } from "../dom.js";
import { counted, number } from "../format.js";
import { problem } from "../messages.js";
import { describeScan, pollProgress, showProgress, watchProgress } from "../progress.js";
import { ask } from "../search/dialogs.js";
import { startShell } from "../shell.js";

// Counting reads the whole index, so the page rests this many times as long as the last count took.
const REST = 10;
let restsUntil = 0;
let countedAt = null;

async function showStatus() {
  const start = performance.now();
  restsUntil = Infinity;
  try {
    const status = await get("/api/status");
    fill(byId("message"));
    showFigures(status);
    showFolders(status);
    showFiles("unreadable", counted(status.unreadable_count, "unreadable file"), status.unreadable, status.unreadable_count);
    showFiles("orphaned", "Hidden pictures that carry your own edits, tags, sets or catalogue values", status.orphaned);
  } catch (error) {
    fill(byId("message"), problem(error, showStatus));
  }
  restsUntil = start + REST * (performance.now() - start);
}

const action = (label, act, attributes = {}) =>
  button({ class: "button", onclick: () => act().then(pollProgress), ...attributes }, label);

// These stay in the page, so that a poll does not take the focus from a button.
const heading = el("h2");
const bar = el("progress", { "aria-label": "Scan" });
const detail = el("p", { class: "report" });
const stop = action("Stop the scan", () => send("DELETE", "/api/scan"));

function showScan(scan, last) {
  if (!heading.isConnected) fill(byId("scan"), heading, bar, detail, el("div", { class: "controls" }, stop));
  bar.hidden = !scan;
  stop.parentNode.hidden = !scan || scan.phase === "forgetting";
  byId("actions").disabled = Boolean(scan);
  detail.classList.toggle("error", Boolean(!scan && last?.failed));
  if (scan) {
    const { heading: phase, facts } = describeScan(scan);
    showProgress(bar, scan);
    fill(heading, phase);
    fill(detail, [...facts, scan.rate && `${scan.rate.toFixed(1)} a second`, scan.message].filter(Boolean).join(" · "));
  } else {
    fill(heading, last?.failed ? "The scan could not finish" : "No scan is running");
    fill(detail, last?.report);
  }
}

async function forget({ id, path }) {
  const { at_stake: atStake } = await send("POST", "/api/forget", { root: id });
  const loss = atStake ? ` Your edits, tags, sets or catalogue values on ${counted(atStake, "picture")} go too.` : "";
  fill(byId("forget-text"), `All that the index knows of ${path.toWellFormed()} is deleted.${loss} The files are not touched.`);
  ask("forget-dialog", "Forget this folder?", async () => {
    await send("POST", "/api/forget", { root: id, sure: true });
    await showStatus();
  });
}

function showFigures(status) {
  const figure = (count, label, href) =>
    el("li", {}, el(href ? "a" : "div", { href }, el("strong", {}, number(count)), label));
  const s = (count) => (count === 1 ? "" : "s");
  const ifAny = (count, label, query) => count > 0 && figure(count, label, query && searchUrl(query));
  fill(
    byId("figures"),
    figure(status.pictures, `picture${s(status.pictures)}`, "/"),
    figure(status.presence.person, "with people", searchUrl("people:any")),
    figure(status.presence.clear, "without people", searchUrl("people:none")),
    figure(status.presence.unsure, "unsure", "/review"),
    ifAny(status.not_analysed, "not yet analysed", "people:unanalysed"),
    ifAny(status.rough, "with a first look only", "is:rough"),
    ifAny(status.stale, "stale"),
    ifAny(status.corrected, "corrected", "is:corrected"),
    ifAny(status.offline, "offline", "is:offline"),
    ifAny(status.missing, `vanished file${s(status.missing)}`),
    ifAny(status.videos, `video${s(status.videos)}, not indexed`),
    ifAny(status.placeholders, "in the cloud only, not opened"),
  );
}

const row = (path, remark, kind = "muted") =>
  el("li", {}, el("span", {}, path.toWellFormed()), el("span", { class: kind }, remark.toWellFormed()));

function showFolders({ roots, offline_folders: offline }) {
  const causes = new Map(offline.map(({ path, cause }) => [path, `Offline: ${cause}`]));
  const rows = roots.map((root) => {
    const away = causes.get(root.path) ?? (root.offline && "Offline");
    const item = row(root.path, away || counted(root.files, "file"), away ? "error" : "muted");
    const named = (verb) => ({ "aria-label": `${verb} ${root.path.toWellFormed()}`, class: "chip" });
    causes.delete(root.path);
    item.append(
      action("Rescan", () => send("POST", "/api/scan", { root: root.id }), named("Rescan")),
      action("Forget", () => forget(root), named("Forget")),
    );
    return item;
  });
  fill(byId("roots"), rows, [...causes].map(([path, cause]) => row(path, cause, "error")));
}

function showFiles(id, title, files, count = files.length) {
  const rest = el("p", { class: "muted" }, el("code", {}, "indexer status --format json"), " lists them all.");
  const rows = files.map(({ path, cause }) => row(path, cause));
  byId(id).hidden = !count;
  fill(byId(id), el("h2", {}, title), el("ul", {}, rows), count > rows.length && rest);
}

startShell((q) => location.assign(searchUrl(q)));
watchProgress(({ scan, last, revision }) => {
  showScan(scan, last);
  const state = JSON.stringify([revision, scan?.phase, scan?.done, last]);
  if (state === countedAt || performance.now() < restsUntil) return;
  countedAt = state;
  showStatus();
});
