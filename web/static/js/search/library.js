// The user's sets and saved searches.

import { get, send } from "../api.js";
import { byId, el, fill, iconButton } from "../dom.js";
import { toast } from "../messages.js";
import { readAddress } from "./address.js";
import { ask, askName } from "./dialogs.js";
import { sidebarLink, sidebarSection } from "./facets.js";

export const library = { sets: [], searches: [] };

export async function showLibrary() {
  const [{ sets }, { searches }] = await Promise.all([get("/api/sets"), get("/api/searches")]);
  Object.assign(library, { sets, searches });
  fill(byId("library"), shelf("Sets", "set", "/api/sets", sets), shelf("Saved searches", "search", "/api/searches", searches));
}

export function saveSearch() {
  const { q: query } = readAddress().search;
  askName("Save this search", library.searches.map(({ name }) => name), async (typed) => {
    const { name } = await send("POST", "/api/searches", { name: typed, query });
    await showLibrary();
    toast(`Saved “${name}”.`);
  });
}

function shelf(heading, noun, path, entries) {
  const items = entries.map(({ name, query, count }) => {
    const remove = () =>
      ask("confirm-dialog", `Delete the ${noun} “${name}”?`, async () => {
        await send("DELETE", path, { name });
        await showLibrary();
      });
    const link = sidebarLink({ label: name, count, query, active: query === readAddress().search.q });
    return el("li", {}, link, iconButton("close", `Delete the ${noun} ${name}`, remove));
  });
  return items.length > 0 && sidebarSection(heading, el("ul", {}, items));
}
