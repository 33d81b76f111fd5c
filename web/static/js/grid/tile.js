// One result in the grid.

import { previewUrl, thumbnailUrl } from "../api.js";
import { around, crop } from "../crop.js";
import { button, el, icon, setStyle, svg } from "../dom.js";
import { bones, drawing, polygons } from "../figure.js";
import { counted, number, percent, pictureLabel, presenceText, ratingText } from "../format.js";

const MOST_CROPS = 4;

/** The corners of a box, which hide less of the picture than its sides would. */
function corners([x, y, across, down]) {
  const arm = Math.min(across, down) / 4;
  const corner = (left, top, right, below) => `M${left + right * arm} ${top}H${left}v${below * arm}`;
  const d = corner(x, y, 1, 1) + corner(x + across, y, -1, 1) + corner(x, y + down, 1, -1) + corner(x + across, y + down, -1, -1);
  return svg("path", { d });
}

const SHAPES = {
  people: ({ box }) => corners(box),
  skeleton: ({ joints }) => bones(joints),
  outline: ({ outline }) => polygons(outline),
};

const matchedPeople = ({ picture, matched }) => picture.people.filter(({ id }) => matched.includes(id));

/** A view of each person who matched or, where the query describes nobody, of the most prominent. */
function cropViews(entry) {
  const people = entry.matched.length ? matchedPeople(entry) : entry.picture.people;
  const ratio = ([, , across, down]) => Math.min(Math.max(across / down, 0.6), 1.5);
  return people.slice(0, MOST_CROPS).map(({ box }) => around(box, entry.picture, 1.15, ratio(box)));
}

/** Width over height. A sliver is given a wider tile, within which it is still shown whole. */
export function tileRatio(entry, { crops }) {
  const ofCrops = crops && cropViews(entry).reduce((sum, [, , across, down]) => sum + across / down, 0);
  return ofCrops || Math.min(Math.max(entry.picture.width / entry.picture.height || 1, 0.4), 5);
}

/** `image` is the picture's from an earlier tile, if there was one. `look` is as `Grid.show` has it. */
export function tileElement(entry, position, href, image, look) {
  const label = pictureLabel(entry.picture);
  return el(
    "div",
    { class: entry.stack ? "tile stacked" : "tile", role: "listitem", "aria-posinset": position + 1, "data-id": entry.picture.id },
    el(
      "a",
      { href, "aria-label": label, tabindex: -1, draggable: false },
      (look.crops && crops(entry)) || whole(entry, image, look),
      el("span", { class: "name" }, label),
    ),
    button({ class: "pick", role: "checkbox", "aria-label": `Select ${label}`, tabindex: -1 }, icon("check")),
    button({ class: "peek", "aria-label": `View ${label}`, tabindex: -1 }, icon("zoom")),
    el("div", { class: "badges" }, badges(entry, look)),
  );
}

export function markSelected(tile, selected) {
  tile.classList.toggle("selected", selected);
  tile.querySelector(".pick").setAttribute("aria-checked", selected);
}

function whole(entry, image, { layer, large }) {
  const src = thumbnailUrl(entry);
  const onerror = ({ target }) => target.closest(".tile")?.classList.add("broken");
  const attributes = { alt: "", decoding: "async", draggable: false };
  return [
    image?.naturalWidth && image.getAttribute("src") === src ? image : el("img", { src, onerror, ...attributes }),
    large && el("img", { class: "sharper", src: previewUrl(entry, "medium"), onerror: ({ target }) => target.remove(), ...attributes }),
    entry.matched.length > 0 && drawing(entry.picture, layer, matchedPeople(entry).flatMap(SHAPES[layer])),
  ];
}

function crops(entry) {
  const parts = cropViews(entry).map((view) => {
    const part = crop(entry, view);
    setStyle(part, { flex: 100 * (view[2] / view[3]) });
    return part;
  });
  return parts.length > 0 && el("span", { class: "crops" }, parts);
}

function badges({ picture, rough, stack }, { comparing }) {
  const badge = (kind, label, ...content) => el("span", { class: `badge ${kind}`, role: "img", "aria-label": label }, ...content);
  const sharpness = comparing && picture.sharpness !== null && `${percent(picture.sharpness)} sharp`;
  return [
    sharpness && badge("plain", sharpness, sharpness),
    rough && badge("plain", "Only a first look so far", "rough"),
    picture.unreadable && badge("unsure", "Unreadable", icon("warning")),
    picture.offline && badge("offline", "Offline", icon("offline"), "offline"),
    picture.rating < 0 && badge("rejected", ratingText(picture), icon("close")),
    picture.rating > 0 && badge("plain", ratingText(picture), `★ ${picture.rating}`),
    picture.checked && badge("checked", "Checked", icon("check")),
    picture.presence === "unsure" && badge("unsure", presenceText(picture), icon("person"), "?"),
    picture.presence === "person" && badge("people", presenceText(picture), icon("person"), picture.count > 0 && number(picture.count)),
    stack && badge("stack", `Stack of ${counted(stack.count, "frame")}`, icon("set"), number(stack.count)),
  ];
}
