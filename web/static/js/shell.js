// What every page has: the search box, help, the theme, and a sign of a running scan.

import { ApiError, searchUrl } from "./api.js";
import { attachCompletions, offerKeywords } from "./completions.js";
import { byId, isShortcut } from "./dom.js";
import { toast } from "./messages.js";
import { describeScan, showProgress, watchProgress } from "./progress.js";
import { attachUpload } from "./upload.js";

/** `search(words, afresh)` runs a query, and `searchWith(example)` one of those that an upload is given. */
export function startShell(search, searchWith = ({ drawing, like, shape_like }) => location.assign(searchUrl(drawing ? shape_like : like))) {
  const input = byId("q");
  byId("search-form").addEventListener("submit", (event) => {
    event.preventDefault();
    if (matchMedia("(pointer: coarse)").matches) input.blur(); // Or the keyboard would cover the results.
    search(input.value.trim());
  });
  byId("clear").addEventListener("click", () => {
    input.value = "";
    input.focus();
    search("", true);
  });
  attachCompletions(input, byId("completions"));
  addEventListener("input", ({ target }) => target.list?.id === "keywords" && offerKeywords(target.value));
  attachUpload(searchWith);

  byId("theme").addEventListener("click", switchTheme);
  byId("open-help").addEventListener("click", () => byId("help").showModal());
  addEventListener("keydown", (event) => {
    if (!isShortcut(event)) return;
    if (event.key === "?") byId("help").showModal();
    if (event.key === "/") {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });

  // An action that has no place of its own for an error lets it rise to here.
  addEventListener("unhandledrejection", (event) => {
    if (!(event.reason instanceof ApiError)) return;
    event.preventDefault();
    toast(event.reason.message);
  });

  watchProgress(({ scan }) => {
    const [bar, label] = byId("scan-line").children;
    byId("scan-line").hidden = !scan || scan.phase === "watching";
    if (!scan) return;
    const { heading, facts } = describeScan(scan);
    label.textContent = [heading, ...facts].join(" · ");
    showProgress(bar, scan);
  });
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  // A cookie, so that the next page arrives in the right colours.
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
}
