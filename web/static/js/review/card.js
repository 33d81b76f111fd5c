// One unsure picture, with its doubtful spots enlarged.

import { previewUrl, thumbnailUrl } from "../api.js";
import { button, el, fill, icon, svg } from "../dom.js";
import { boxShape } from "../figure.js";
import { fileName } from "../format.js";

const MAX_SPOTS = 4;
const CONTEXT = 1.8;
const SMALL_SPOT = 1 / 6; // Of the picture. The medium preview has fewer pixels for such a spot than its card.

export class Card {
  marked = false;
  seen = false;
  #verdict = el("span", { class: "verdict" });

  constructor(entry, { onMark, onView }) {
    this.entry = entry;
    const name = fileName(entry.picture.path);
    this.button = button(
      { class: "mark", title: name, onclick: onMark },
      el("span", { class: "spots", role: "img", "aria-label": name }, spots(entry)),
      this.#verdict,
    );
    const whole = button(
      { class: "whole", "aria-label": `View ${name}`, title: "View the whole picture", tabindex: -1, onclick: onView },
      el("img", { src: thumbnailUrl(entry), alt: "", draggable: false }),
    );
    this.node = el("li", { class: "card", "data-id": entry.picture.id }, this.button, whole);
    this.mark(false);
  }

  mark(on) {
    this.marked = on;
    this.button.setAttribute("aria-pressed", on);
    fill(this.#verdict, on && icon("person"), on ? "People" : "Nobody");
  }
}

function spots(entry) {
  const { candidates, width, height } = entry.picture;
  const boxes = candidates.toSorted((a, b) => b.score - a.score).slice(0, MAX_SPOTS).map(({ box }) => box);
  if (!boxes.length) return spot(entry, "medium", [0, 0, width, height], []);
  const views = boxes.map((box) => around(box, width, height));
  const size = views.some(([, , side]) => side < SMALL_SPOT * Math.max(width, height)) ? "large" : "medium";
  return boxes.map((box, place) => spot(entry, size, views[place], [box]));
}

/** A square around a box, with enough of its surroundings to judge by, moved to lie within the picture. */
function around([x, y, boxWidth, boxHeight], width, height) {
  const longest = Math.max(width, height);
  const box = Math.max(boxWidth, boxHeight);
  const side = Math.max(Math.min(box * CONTEXT, width, height), box, longest / 12);
  const start = (middle, limit) =>
    side > limit ? (limit - side) / 2 : Math.min(Math.max(middle - side / 2, 0), limit - side);
  return [start(x + boxWidth / 2, width), start(y + boxHeight / 2, height), side, side];
}

/** The thumbnail lies under the sharper picture, and is all there is of an offline one. */
function spot(entry, size, view, boxes) {
  const { width, height, offline } = entry.picture;
  const layer = (href) =>
    svg("image", { href, width, height, preserveAspectRatio: "none", onerror: ({ target }) => target.remove() });
  return svg(
    "svg",
    { viewBox: view.join(" ") },
    layer(thumbnailUrl(entry)),
    !offline && layer(previewUrl(entry, size)),
    svg("g", { "data-layer": "candidates" }, boxes.map(boxShape)),
  );
}
