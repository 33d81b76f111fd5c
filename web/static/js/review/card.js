// One picture to be judged.

import { thumbnailUrl } from "../api.js";
import { around, crop } from "../crop.js";
import { button, el, fill, icon, svg } from "../dom.js";
import { boxShape } from "../figure.js";
import { fileName } from "../format.js";

const MAX_SPOTS = 4;
const CONTEXT = 1.8;

export class Card {
  seen = false;
  #verdict = el("span", { class: "verdict" });

  /** It enlarges the `spots`; with none, it shows the whole picture and its people. Both are drawn as that `layer`. */
  constructor(entry, { spots, layer }, { onClick, onView }) {
    const { id, path, width, height, people } = entry.picture;
    const name = fileName(path);
    const drawn = (found) => svg("g", { "data-layer": layer }, found.map(({ box }) => boxShape(box)));
    const views = spots.slice(0, MAX_SPOTS).map((spot) => crop(entry, around(spot.box, entry.picture, CONTEXT), drawn([spot])));
    const content = views.length ? views : crop(entry, [0, 0, width, height], layer && drawn(people));
    const whole = button(
      { class: "whole", "aria-label": `View ${name}`, title: "View the whole picture", tabindex: -1, onclick: onView },
      views.length === 0 ? icon(layer ? "edit" : "zoom") : el("img", { src: thumbnailUrl(entry), alt: "", draggable: false }),
    );
    this.id = id;
    this.entry = entry;
    this.button = button(
      { class: "mark", title: name, onclick: onClick },
      el("span", { class: "spots", role: "img", "aria-label": name }, content),
      this.#verdict,
    );
    this.node = el("li", { class: "card", "data-id": id }, this.button, whole);
  }

  show(verdict, marked) {
    this.button.setAttribute("aria-pressed", marked);
    fill(this.#verdict, verdict);
  }
}
