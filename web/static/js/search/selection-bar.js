// What can be done with a selection.

import { request, searchUrl, send, url } from "../api.js";
import { button, byId, el, fill, isShortcut, isTyping } from "../dom.js";
import { counted, number } from "../format.js";
import { dismissToast, toast } from "../messages.js";
import { ask, askName } from "./dialogs.js";
import { library, showLibrary } from "./library.js";

const MOST_IN_A_QUERY = 300;

/** The set that these results are drawn from, if any. */
const shownSet = (results) => library.sets.find(({ query }) => results?.summary.parts.some(({ term }) => term === query));

export function showSelectionBar(selection, results) {
  const { isActive, size, picked } = selection;
  const query = picked.length <= MOST_IN_A_QUERY && picked.map((id) => `id:${id}`).join(" OR ");
  byId("selection-bar").hidden = !isActive;
  byId("begin-selection").setAttribute("aria-expanded", isActive);
  document.body.classList.toggle("selecting", isActive);
  const text = `${number(size)} selected`;
  fill(byId("selected"), query ? el("a", { href: searchUrl(query), title: "Show them" }, text) : text);
  byId("select-all").hidden = !results?.total || (selection.isOfAll && size === results.total);
  byId("remove-from-set").hidden = !shownSet(results);
  for (const action of byId("selection-actions").children) action.disabled = !size;
}

export function attachSelectionActions(selection, { results, refresh }) {
  const pictures = () => counted(selection.size, "picture");
  const selectAll = () => selection.reset({ all: true });

  // One Esc too many must not cost an hour's picking.
  function clear() {
    const { picked: ids } = selection;
    const undo = () => {
      selection.reset({ ids });
      dismissToast();
    };
    selection.reset();
    if (ids.length > 1) toast("Cleared the selection.", button({ class: "link", onclick: undo }, "Undo"));
  }

  byId("begin-selection").addEventListener("click", () => (selection.isActive ? clear() : selection.reset({ begun: true })));
  byId("select-all").addEventListener("click", selectAll);
  byId("select-none").addEventListener("click", clear);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && isShortcut(event) && !event.target.closest("#pose-editor, #sidebar")) clear();
    if (event.key === "a" && (event.ctrlKey || event.metaKey) && !isTyping(event) && !event.target.closest("dialog")) {
      event.preventDefault();
      selectAll();
    }
  });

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
    toast(`Removed the selection from “${name}”.`);
    selection.reset();
    refresh();
  });

  const download = async () => save(url("/api/download", { snapshot: await selection.snapshot() }), "");
  byId("download").addEventListener("click", download);

  byId("export").addEventListener("click", () =>
    ask("export-dialog", `Export ${pictures()}`, async ({ format }) => {
      if (format === "files") return download(); // It starts at once, and may be far too large to hold.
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
