// The user's sets, saved searches and taught categories.

import { get, url } from "../api.js";
import { change, report } from "../changes.js";
import { byId, el, fill, icon, iconButton } from "../dom.js";
import { addressWith, readAddress } from "./address.js";
import { askName, confirm } from "./dialogs.js";
import { sidebarLink, sidebarSection } from "./facets.js";
import { showShares } from "./sharing.js";

const KINDS = { sets: ["Sets", "set"], searches: ["Saved searches", "search"], categories: ["Taught categories", "category"] };

export const library = { sets: [], searches: [], categories: [] };

export async function showLibrary() {
  Object.assign(library, ...(await Promise.all(Object.keys(KINDS).map((kind) => get(`/api/${kind}`)))));
  fill(byId("library"), Object.keys(KINDS).map(section));
}

export function saveSearch() {
  const { q: query, sort, loose } = readAddress().search;
  const save = async (name, overwrite) => {
    const saved = await change(["POST", "/api/searches", { name, query, sort: sort || "best", loose: Boolean(loose), overwrite }]);
    report(saved, `Saved “${saved.name}”.`, `“${saved.name}” is this search already.`);
  };
  askName("Save this search", library.searches, (name) =>
    save(name, false).catch((error) => {
      if (!error.details?.in_use) throw error;
      confirm(`Replace the search “${name}”?`, "Replace", () => save(name, true));
    }),
  );
}

function section(kind) {
  const [heading, noun] = KINDS[kind];
  const items = library[kind].map(({ name, query, count, sort, loose }) => {
    const remove = () =>
      confirm(`Delete the ${noun} “${name}”?`, "Delete", async () =>
        report(await change(["DELETE", `/api/${kind}`, { name }]), `Deleted “${name}”.`),
      );
    const link = sidebarLink({ label: name, count, query, active: query === readAddress().search.q });
    if (sort) link.href = addressWith({ q: query, sort: sort === "best" ? "" : sort, loose: loose ? 1 : "" });
    const more = { class: "icon-button", href: url("/review", { teach: name }), "aria-label": `Teach ${name} more`, title: "Teach it more" };
    return el(
      "li",
      {},
      link,
      kind === "sets" && iconButton("export", `Share the set ${name}`, () => showShares(name)),
      kind === "categories" && el("a", more, icon("teach")),
      iconButton("close", `Delete the ${noun} ${name}`, remove),
    );
  });
  return items.length > 0 && sidebarSection(heading, el("ul", {}, items));
}
