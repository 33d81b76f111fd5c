// Each counted person in words, with the searches that start from them.

import { searchUrl, thumbnailUrl } from "../api.js";
import { button, el, icon, svg } from "../dom.js";
import { percent, spaced } from "../format.js";

const SHORT_LIST = 4;

/** A square around a person, cut from the picture at `href`, with all outside their box darkened. */
export function portrait({ width, height }, href, { id, box: [x, y, across, down] }) {
  const side = Math.max(across, down);
  const viewBox = [x + (across - side) / 2, y + (down - side) / 2, side, side].join(" ");
  const image = svg("image", { href, width, height, preserveAspectRatio: "none" });
  const shade = svg("path", { d: `M0 0H${width}V${height}H0Z M${x} ${y}v${down}h${across}v${-down}Z`, opacity: 0.6 });
  return el("span", { class: "portrait", "aria-hidden": true }, svg("svg", { viewBox }, image, shade), el("b", {}, id));
}

/** Those whom the query matched come first. `single(number)` singles one out on the picture, or with null nobody. */
export function peopleList(entry, links, single) {
  const isMatch = (person) => entry.matched?.includes(person.id) ?? false;
  const rows = entry.picture.people
    .toSorted((a, b) => isMatch(b) - isMatch(a))
    .map((person) => row(entry, person, links[person.id - 1], isMatch(person), single));
  if (!rows.length) return null;
  const hidden = rows.length > SHORT_LIST + 1 ? rows.slice(SHORT_LIST) : [];
  const expand = () => {
    for (const each of hidden) each.hidden = false;
    more.remove();
    hidden[0].focus();
  };
  const more = hidden.length > 0 && el("li", {}, button({ class: "link", onclick: expand }, `${hidden.length} more`));
  for (const each of hidden) each.hidden = true;
  return el("ul", { class: "people" }, rows, more);
}

function row(entry, person, { words, pose_like, shape_like, outfit_like }, isMatch, single) {
  const [on, off] = [() => single(person.id), () => single(null)];
  const search = (query, name, text) =>
    query && el("a", { class: "button", href: searchUrl(query), title: `${text} as person ${person.id}` }, icon(name), text);
  const remarks = [
    person.edited && "edited",
    person.skin_share !== null && `${percent(person.skin_share)} bare skin`,
    person.inferred.length > 0 && `inferred: ${person.inferred.map(spaced).join(", ")}`,
  ];
  return el(
    "li",
    {
      "data-person": person.id,
      "aria-label": `Person ${person.id}`,
      tabindex: -1,
      onpointerenter: on,
      onpointerleave: off,
      onfocusin: on,
      onfocusout: off,
    },
    portrait(entry.picture, thumbnailUrl(entry), person),
    el(
      "div",
      {},
      el("div", { class: "tags" }, words.map(({ label, query }) => el("a", { class: "chip", href: searchUrl(query), title: query }, label))),
      el("p", { class: "muted" }, isMatch && el("strong", {}, "Matched. "), remarks.filter(Boolean).join("; ")),
      el(
        "div",
        { class: "tags" },
        search(pose_like, "pose", "Same pose"),
        search(shape_like, "shape", "Same shape"),
        search(outfit_like, "outfit", "Same outfit"),
      ),
    ),
  );
}
