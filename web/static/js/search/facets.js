// Counts beside the results. Each value links to the query with its term added, or taken away again.

import { button, byId, el, fill } from "../dom.js";
import { counted, number, pathEnd } from "../format.js";
import { latestWins, sleep } from "../tasks.js";
import { addressWith } from "./address.js";

const SHORT_LIST = 6;

const FOLDED = "folded sections";
const folded = new Set(JSON.parse(localStorage.getItem(FOLDED)));

/** It stays folded once the user has folded it. */
export function sidebarSection(heading, ...content) {
  const ontoggle = ({ target }) => {
    folded[target.open ? "delete" : "add"](heading);
    localStorage.setItem(FOLDED, JSON.stringify([...folded]));
  };
  return el("details", { open: !folded.has(heading) || null, ontoggle }, el("summary", {}, heading), ...content);
}

export function sidebarLink({ label, count, query, active, term, title = label }) {
  return el(
    "a",
    { class: "entry", href: addressWith({ q: query }), title, "data-term": term, "aria-current": active || null },
    el("span", { class: "label" }, label),
    count !== undefined && el("span", { class: "count" }, number(count)),
  );
}

/** Counting waits for `pause` milliseconds, in case more is on its way. Returns the total that was counted. */
export const showFacets = latestWins(async (isLatest, results, { pause, afresh }) => {
  const node = byId("facets");
  if (!afresh) node.setAttribute("aria-busy", true);
  if (pause) await sleep(pause);
  if (!isLatest()) return;
  const { facets = [], total, message } = (await results?.facets(afresh).catch((error) => error)) ?? {};
  if (!isLatest()) return;
  const focused = node.contains(document.activeElement) && document.activeElement.dataset.term;
  fill(node, facets.filter(({ values }) => values.length).map(facetSection), message && el("p", { class: "muted" }, message));
  node.setAttribute("aria-busy", false);
  if (focused) ([...node.querySelectorAll(".entry")].find(({ dataset }) => dataset.term === focused) ?? byId("main")).focus({ preventScroll: true });
  return total;
});

function facetSection({ field, heading, values }) {
  if (field === "folder") return sidebarSection(heading, list(values.map(byItsEnd), SHORT_LIST));
  if (field.endsWith("-colour")) return sidebarSection(heading, el("div", { class: "swatches" }, values.map(swatch)));
  if (field !== "taken") return sidebarSection(heading, list(values, SHORT_LIST));
  return sidebarSection(heading, values.length > 1 && histogram(values), list(values.toReversed(), 3));
}

function swatch(value) {
  const link = sidebarLink({ ...value, title: `${value.label}: ${counted(value.count, "picture")}` });
  link.dataset.colour = value.term.split(":")[1];
  return link;
}

const byItsEnd = (value) => ({ ...value, title: value.label, label: pathEnd(value.label) });

function list(values, shown) {
  const items = values.map((value) => el("li", {}, sidebarLink(value)));
  if (items.length <= shown + 1 || values.slice(shown).some(({ active }) => active)) return el("ul", {}, items);
  const expand = () => {
    more.replaceWith(...items.slice(shown));
    items[shown].firstChild.focus();
  };
  const more = el("li", {}, button({ class: "more", onclick: expand }, `${items.length - shown} more`));
  return el("ul", {}, items.slice(0, shown), more);
}

/** For the eye and the pointer. The list below it offers the same years to the keyboard. */
function histogram(years) {
  const most = Math.max(...years.map(({ count }) => count));
  const bars = years.flatMap(({ label, count, query }, index) => {
    // One camera with a wrong clock must not squeeze the real years out of sight.
    const gap = index ? Math.min(label - years[index - 1].label - 1, 10) : 0;
    const bar = el(
      "a",
      { href: addressWith({ q: query }), title: `${label}: ${counted(count, "picture")}`, tabindex: -1 },
      el("span", { style: { height: `${(100 * count) / most}%` } }),
    );
    return [gap > 0 && el("div", { style: { flex: gap } }), bar];
  });
  return el(
    "div",
    { "aria-hidden": true },
    el("div", { class: "histogram" }, bars),
    el("div", { class: "axis" }, el("span", {}, years[0].label), el("span", {}, years.at(-1).label)),
  );
}
