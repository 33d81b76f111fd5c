// Downloading and exporting a selection, and saying what it lacks.

import { ApiError, get, send } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { counted, fileName, number } from "../format.js";
import { coversSaved, showCovers } from "./covers.js";
import { ask } from "./dialogs.js";

const POLL_MS = 300;

export function attachExport(selection) {
  const dialog = byId("export-dialog");
  const showOptions = () => {
    const taken = dialog.querySelector("[name=format]:checked").dataset.options.split(" ");
    for (const input of byId("export-options").querySelectorAll("input")) {
      input.disabled = input.parentNode.hidden = !taken.includes(input.name);
    }
  };
  dialog.addEventListener("change", showOptions);

  byId("download").addEventListener("click", async () => run({ format: "files", snapshot: await selection.snapshot() }));
  byId("export").addEventListener("click", () => {
    const pictures = counted(selection.size, "picture");
    ask("export-dialog", `Export ${pictures}`, async ({ format, split, cover, ...flags }, signal) => {
      const order = { format, cover, split: split && Number(split), snapshot: await selection.snapshot() };
      for (const name in flags) order[name] = true;
      if (format !== "anonymised") return run(order, signal, dialog);
      dialog.close();
      ask("covers-dialog", `Covers of ${pictures}`, (_, later) => coversSaved().then(() => run(order, later, byId("covers-dialog"))));
      showCovers(order.snapshot, selection.size, cover);
    });
    showOptions();
  });
}

/** Resolves once the browser has the download, which from then on is the browser's to cancel. */
async function run(order, signal, dialog) {
  const { address, file } = await send("POST", "/api/exports", order);
  const bar = dialog?.querySelector("progress") ?? {};
  const wait = async (isOver) => {
    for (;;) {
      const state = await get(address);
      if (isOver(state)) return state;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  };
  const { stage, error } = await wait(({ stage, done, total }) => {
    Object.assign(bar, { hidden: false, max: total, value: done });
    return stage !== "working" || signal?.aborted;
  }).finally(() => (bar.hidden = true));
  if (signal?.aborted) return send("DELETE", address, {});
  if (stage !== "ready") throw new ApiError(error ?? "The export failed. The terminal of “indexer serve” says why.");
  el("a", { href: file, download: "" }).click();
  wait(({ stage }) => stage === "ended").then(showLacking);
}

function showLacking({ left_out: count, causes, notes }) {
  if (!count && !notes.length) return;
  byId("lacking-title").textContent = count ? `${counted(count, "picture was", "pictures were")} left out` : "About this export";
  fill(
    byId("lacking"),
    notes.map((note) => el("li", {}, note)),
    causes.map(({ path, cause }) => el("li", { title: path.toWellFormed() }, el("b", {}, fileName(path)), `: ${cause}.`)),
    count > causes.length && el("li", { class: "muted" }, `And ${number(count - causes.length)} more.`),
  );
  byId("lacking-dialog").showModal();
}
