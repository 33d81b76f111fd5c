// Each counted person in words, with the searches that start from them.

import { searchUrl, thumbnailUrl } from "../api.js";
import { button, el, icon, svg } from "../dom.js";
import { percent, spaced } from "../format.js";

const SHORT_LIST = 2;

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
  const people = entry.picture.people.toSorted((a, b) => isMatch(b) - isMatch(a));
  const rows = people.map((person) => row(entry, person, links[person.id - 1], isMatch(person), single));
  if (rows.length <= SHORT_LIST) return rows.length > 0 && el("ul", { class: "people" }, rows);

  // Of a group, one is described at a time.
  const choose = (chosen) =>
    rows.forEach((each, place) => {
      each.hidden = place !== chosen;
      choices[place].setAttribute("aria-current", place === chosen);
    });
  const choices = people.map((person, place) => {
    const attributes = { "data-choice": person.id, "aria-label": `Describe person ${person.id}`, onclick: () => choose(place) };
    return button({ ...attributes, ...singling(person, single) }, portrait(entry.picture, thumbnailUrl(entry), person));
  });
  choose(0);
  return el("div", {}, el("div", { class: "choices" }, choices), el("ul", { class: "people" }, rows));
}

function singling({ id }, single) {
  const [on, off] = [() => single(id), () => single(null)];
  return { onpointerenter: on, onpointerleave: off, onfocusin: on, onfocusout: off };
}

function row(entry, person, { words, pose_like, shape_like, outfit_like }, isMatch, single) {
  const search = (query, name) =>
    query && el("a", { class: "button", href: searchUrl(query), title: `Same ${name} as person ${person.id}` }, icon(name), `Same ${name}`);
  const remarks = [
    person.edited && "edited",
    person.skin_share > 0 && `${percent(person.skin_share)} bare skin`,
    person.inferred.length > 0 && `inferred: ${person.inferred.map(spaced).join(", ")}`,
  ];
  return el(
    "li",
    { "data-person": person.id, "aria-label": `Person ${person.id}`, tabindex: -1, ...singling(person, single) },
    portrait(entry.picture, thumbnailUrl(entry), person),
    el(
      "div",
      {},
      el("div", { class: "tags" }, words.map(({ label, query }) => el("a", { class: "chip", href: searchUrl(query), title: query }, label))),
      el("p", { class: "muted" }, isMatch && el("strong", {}, "Matched. "), remarks.filter(Boolean).join("; ")),
    ),
    el("div", { class: "tags" }, search(outfit_like, "outfit"), search(pose_like, "pose"), search(shape_like, "shape")),
  );
}
