// Choosing a folder to scan. An index with no folders opens here.

import { get, searchUrl, send } from "../api.js";
import { button, byId, el, fill } from "../dom.js";
import { startShell } from "../shell.js";

const input = byId("path");
let latest;

const opener = (kind, label, path) =>
  button({ class: kind, onclick: () => attempt(() => open(path, true)) }, label.toWellFormed());

async function open(path, chosen) {
  const typed = input.value;
  const asked = (latest = get("/api/folders", { path }));
  const folder = await asked;
  if (asked !== latest) return;
  if (input.value === typed && (chosen || !typed)) input.value = folder.path;
  fill(byId("places"), folder.places.map((place) => opener("chip", place, place)));
  fill(
    byId("inside"),
    folder.parent && el("li", {}, opener("up", "↑ Up one folder", folder.parent)),
    folder.folders.map(({ name, path }) => el("li", {}, opener("", name, path))),
  );
  if (chosen) byId("inside").querySelector("button")?.focus();
  const gigabytes = (folder.download_megabytes / 1000).toFixed(1);
  byId("download").textContent = folder.download_megabytes
    ? `The first scan downloads ${gigabytes} GB of models from huggingface.co. Nothing else is fetched, and nothing is sent.`
    : "The models are on this computer already, so nothing will be downloaded.";
}

async function attempt(action) {
  fill(byId("message"));
  await action().catch((error) => fill(byId("message"), error.message));
}

// A path that is half typed is no folder yet, which is not worth a message.
input.addEventListener("input", () => open(input.value).catch(() => {}));
byId("choice").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(async () => {
    await send("POST", "/api/scan", { folder: input.value });
    location.assign("/status");
  });
});
startShell((q) => location.assign(searchUrl(q)));
attempt(() => open(""));
