// One thumbnail in the grid.

import { thumbnailUrl } from "../api.js";
import { button, el, icon } from "../dom.js";
import { bones, drawing, polygons } from "../figure.js";
import { number, pictureLabel, presenceText } from "../format.js";

const SHAPES = { skeleton: ({ joints }) => bones(joints), outline: ({ outline }) => polygons(outline) };

/** `image` is the picture's from an earlier tile, if there was one. */
export function tileElement(entry, position, { href, image, layer }) {
  const matched = entry.picture.people.filter(({ id }) => entry.matched.includes(id));
  const label = pictureLabel(entry.picture);
  const tile = el(
    "div",
    { class: "tile", role: "listitem", "aria-posinset": position + 1, "data-id": entry.picture.id },
    el(
      "a",
      { href, "aria-label": label, tabindex: -1, draggable: false },
      image?.naturalWidth
        ? image
        : el("img", { src: thumbnailUrl(entry), alt: "", decoding: "async", draggable: false, onerror: () => tile.classList.add("broken") }),
      layer && drawing(entry.picture, layer, matched.flatMap(SHAPES[layer])),
      el("span", { class: "name" }, label),
    ),
    button({ class: "pick", role: "checkbox", "aria-label": `Select ${label}`, tabindex: -1 }, icon("check")),
    button({ class: "peek", "aria-label": `View ${label}`, tabindex: -1 }, icon("zoom")),
    el("div", { class: "badges" }, badges(entry.picture)),
  );
  return tile;
}

export function markSelected(tile, selected) {
  tile.classList.toggle("selected", selected);
  tile.querySelector(".pick").setAttribute("aria-checked", selected);
}

function badges(picture) {
  const badge = (kind, label, ...content) =>
    el("span", { class: `badge ${kind}`, role: "img", "aria-label": label }, ...content);
  return [
    picture.offline && badge("offline", "Offline", icon("offline"), "offline"),
    picture.presence === "unsure" && badge("unsure", presenceText(picture), icon("person"), "?"),
    picture.count > 0 && badge("people", presenceText(picture), icon("person"), number(picture.count)),
  ];
}
