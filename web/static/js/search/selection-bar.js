// What can be done with a selection.

import { request, searchUrl, send, url } from "../api.js";
import { byId, el } from "../dom.js";
import { counted, number } from "../format.js";
import { toast } from "../messages.js";
import { ask, askName } from "./dialogs.js";
import { library, showLibrary } from "./library.js";

/** The set that these results are drawn from, if any. */
const shownSet = (results) => library.sets.find(({ query }) => results.summary.parts.some(({ term }) => term === query));

export function showSelectionBar(selection, results) {
  const some = selection.size > 0;
  byId("selection-bar").hidden = !some;
  document.querySelector(".top").inert = some; // The bar covers it.
  byId("grid").classList.toggle("selecting", some);
  if (!some) return;
  byId("selected").textContent = `${number(selection.size)} selected`;
  byId("select-rest").hidden = selection.size === results.total;
  byId("remove-from-set").hidden = !shownSet(results);
}

export function attachSelectionActions(selection, { results, refresh }) {
  const pictures = () => counted(selection.size, "picture");

  byId("add-to-set").addEventListener("click", () =>
    askName(`Add ${pictures()} to a set`, library.sets.map(({ name }) => name), async (typed) => {
      const { name, query } = await send("POST", "/api/sets", { name: typed, snapshot: await selection.snapshot() });
      toast(`Added ${pictures()} to “${name}”.`, el("a", { href: searchUrl(query) }, "Show the set"));
      selection.reset();
      await showLibrary();
    }),
  );

  byId("remove-from-set").addEventListener("click", async () => {
    const { name } = shownSet(results());
    await send("DELETE", "/api/sets", { name, snapshot: await selection.snapshot() });
    toast(`Removed ${pictures()} from “${name}”.`);
    refresh();
  });

  byId("download").addEventListener("click", async () => {
    save(url("/api/download", { snapshot: await selection.snapshot() }), "");
  });

  byId("export").addEventListener("click", () =>
    ask("export-dialog", `Export ${pictures()}`, async ({ format }) => {
      // Fetched, not followed as a link, so that the dialog can show the wait and any error.
      const response = await request(url("/api/export", { format, snapshot: await selection.snapshot() }));
      const file = URL.createObjectURL(await response.blob());
      save(file, response.headers.get("Content-Disposition").split("filename=")[1]);
      const leftOut = Number(response.headers.get("Pictures-Left-Out"));
      if (leftOut) toast(`The export lacks ${counted(leftOut, "picture")}: out of reach, changed or not yet analysed.`);
      setTimeout(() => URL.revokeObjectURL(file), 60_000);
    }),
  );
}

const save = (href, name) => el("a", { href, download: name }).click();
