// The status page: the running scan, counts, folders and unreadable files.

import { get, searchUrl } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { counted, duration, number } from "../format.js";
import { problem } from "../messages.js";
import { showProgress, watchProgress } from "../progress.js";
import { startShell } from "../shell.js";

const PHASES = {
  reading: ["Reading names and metadata", "file"],
  preparing: ["Preparing the networks"],
  analysing: ["Analysing pictures", "picture"],
  watching: ["Watching for changes"],
  forgetting: ["Forgetting pictures"],
};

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
    showUnreadable(status);
  } catch (error) {
    fill(byId("message"), problem(error, showStatus));
  }
  restsUntil = start + REST * (performance.now() - start);
}

function showScan(scan) {
  if (!scan) {
    const advice = el("p", { class: "muted" }, "To add or update pictures, run ", el("code", {}, "indexer scan FOLDER"), ".");
    return fill(byId("scan"), el("h2", {}, "No scan is running"), advice);
  }
  const [heading, noun] = PHASES[scan.phase];
  const bar = el("progress", { "aria-label": heading });
  showProgress(bar, scan);
  const facts = [
    noun && (scan.total ? `${number(scan.done)} of ${counted(scan.total, noun)}` : counted(scan.done, noun)),
    scan.rate && `${scan.rate.toFixed(1)} a second`,
    scan.seconds_left && `about ${duration(scan.seconds_left)} left`,
    scan.message,
  ];
  fill(byId("scan"), el("h2", {}, heading), bar, el("p", { class: "muted" }, facts.filter(Boolean).join(" · ")));
}

function showFigures(status) {
  const figure = (count, label, href) =>
    el("li", {}, el(href ? "a" : "div", { href }, el("strong", {}, number(count)), label));
  const ifAny = (count, label, query) => count > 0 && figure(count, label, query && searchUrl(query));
  fill(
    byId("figures"),
    figure(status.pictures, "pictures", "/"),
    figure(status.presence.person, "with people", searchUrl("people:any")),
    figure(status.presence.clear, "without people", searchUrl("people:none")),
    figure(status.presence.unsure, "unsure", "/review"),
    ifAny(status.not_analysed, "not yet analysed", "people:unanalysed"),
    ifAny(status.stale, "stale"),
    ifAny(status.corrected, "corrected", "is:corrected"),
    ifAny(status.offline, "offline", "is:offline"),
    ifAny(status.missing, "vanished files"),
  );
}

const row = (path, remark, kind = "muted") =>
  el("li", {}, el("span", {}, path.toWellFormed()), el("span", { class: kind }, remark.toWellFormed()));

function showPanel(id, heading, rows, footnote) {
  byId(id).hidden = !rows.length;
  fill(byId(id), el("h2", {}, heading), el("ul", {}, rows), footnote);
}

function showFolders({ roots, offline_folders: offline }) {
  const unexplained = roots.filter((root) => !offline.some(({ path }) => path === root.path));
  showPanel("folders", "Folders", [
    ...unexplained.map(({ path, files, offline }) =>
      offline ? row(path, "Offline", "error") : row(path, counted(files, "file")),
    ),
    ...offline.map(({ path, cause }) => row(path, `Offline: ${cause}`, "error")),
  ]);
}

function showUnreadable({ unreadable, unreadable_count: count }) {
  const rest = el("p", { class: "muted" }, el("code", {}, "indexer status --format json"), " lists them all.");
  const rows = unreadable.map(({ path, cause }) => row(path, cause));
  showPanel("unreadable", counted(count, "unreadable file"), rows, count > rows.length && rest);
}

startShell((q) => location.assign(searchUrl(q)));
watchProgress(({ scan, revision }) => {
  showScan(scan);
  const state = JSON.stringify([revision, scan?.phase, scan?.done]);
  if (state === countedAt || performance.now() < restsUntil) return;
  countedAt = state;
  showStatus();
});
