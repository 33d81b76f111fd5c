// What can be done with a selection.

import { searchUrl, url } from "../api.js";
import { change, keywordsIn, report, tag } from "../changes.js";
import { button, byId, el, fill, isShortcut, isTyping } from "../dom.js";
import { counted, number } from "../format.js";
import { dismissToast, toast } from "../messages.js";
import { ask, askName } from "./dialogs.js";
import { attachExport } from "./exporting.js";
import { library } from "./library.js";

const MOST_IN_A_QUERY = 300;

/** The set that these results are drawn from, if any. */
const shownSet = (results) => library.sets.find(({ query }) => results?.summary.parts.some(({ term }) => term === query));

export function showSelectionBar(selection, results) {
  const { isActive, size } = selection;
  const query = size <= MOST_IN_A_QUERY && selection.ids.map((id) => `id:${id}`).join(" OR ");
  byId("selection-bar").hidden = !isActive;
  byId("begin-selection").setAttribute("aria-expanded", isActive);
  document.body.classList.toggle("selecting", isActive);
  const text = `${number(size)} selected`;
  fill(byId("selected"), query ? el("a", { href: searchUrl(query), title: "Show them" }, text) : text);
  byId("select-all").hidden = !results?.total;
  byId("select-best").hidden = !(results?.total < results?.summary.unfolded);
  byId("remove-from-set").hidden = !shownSet(results);
  for (const action of byId("selection-actions").children) action.disabled = !size;
}

/** `pictures` names them as the API does. */
export function askTags(pictures, count) {
  ask("tag-dialog", `Tag ${counted(count, "picture")}`, ({ add, remove, rating }) =>
    tag(pictures, { add: keywordsIn(add), remove: keywordsIn(remove), rating: rating ? Number(rating) : null }),
  );
}

export function attachSelectionActions(selection, results) {
  const chosen = () => ({ picks: selection.picks });

  // One Esc too many must not cost an hour's picking.
  function clear() {
    const { picks, size } = selection;
    const undo = () => {
      selection.reset({ picks });
      dismissToast();
    };
    selection.reset();
    if (size > 1) toast("Cleared the selection.", button({ class: "link", onclick: undo }, "Undo"));
  }

  function addToSet() {
    askName(`Add ${counted(selection.size, "picture")} to a set`, library.sets, async (name) => {
      const added = await change(["POST", "/api/sets", { name, ...chosen() }]);
      const show = el("a", { href: searchUrl(added.query) }, "Show the set");
      report(added, `Added ${counted(added.count, "picture")} to “${added.name}”.`, `“${added.name}” holds all of these already.`, show);
      selection.reset();
    });
  }

  async function removeFromSet() {
    const { name } = shownSet(results());
    const removed = await change(["DELETE", "/api/sets", { name, ...chosen() }]);
    report(removed, `Removed ${counted(removed.count, "picture")} from “${name}”.`, `None of these is in “${name}”.`);
    if (removed.count) selection.reset();
  }

  function teach() {
    const title = `Teach a category from ${counted(selection.size, "picture")}`;
    askName(title, library.categories, async (name, { wrong }) => {
      const taught = await change(["POST", "/api/categories", { name, [wrong ? "no" : "yes"]: chosen() }]);
      selection.reset();
      location.assign(url("/review", { teach: taught.name }));
    }, "teach-dialog");
  }

  const clicks = {
    "begin-selection": () => (selection.isActive ? clear() : selection.reset({ begun: true })),
    "select-all": () => selection.addAll(),
    "select-best": () => selection.addAll(true),
    "select-none": clear,
    "add-to-set": addToSet,
    "remove-from-set": removeFromSet,
    tag: () => askTags(chosen(), selection.size),
    teach,
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  attachExport(selection);

  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && isShortcut(event) && !event.target.closest("#pose-editor, #sidebar")) clear();
    if (event.key === "a" && (event.ctrlKey || event.metaKey) && !isTyping(event) && !event.target.closest("dialog")) {
      event.preventDefault();
      selection.addAll();
    }
  });
}
