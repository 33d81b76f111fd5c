// The large picture: its overlays and their switches, and zooming.

import { previewUrl, request, thumbnailUrl } from "../api.js";
import { button, byId, el, fill } from "../dom.js";
import { pictureLabel } from "../format.js";
import { sleep } from "../tasks.js";
import { overlays } from "./overlays.js";

const LINGER_MS = 80;
const DRAG_PIXELS = 5;
const STORED = `overlays of ${location.pathname}`;

export class Stage {
  #node = byId("stage");
  #shown;
  #entry;
  #frame;
  #layers = [];
  #cover = null;
  #timer;
  #onPerson;
  #dragged = 0;

  /** `layers` are shown until the user switches. `onPerson(number)` hears of a click on a person's number. */
  constructor(layers, onPerson) {
    this.#shown = new Set(JSON.parse(localStorage.getItem(STORED)) ?? layers);
    this.#onPerson = onPerson;
    this.#node.addEventListener("pointerdown", () => (this.#dragged = 0));
    this.#node.addEventListener("pointermove", ({ pointerType, buttons, movementX, movementY }) => {
      if (!this.zoomed || this.#cover || pointerType !== "mouse" || buttons !== 1) return;
      this.#dragged += Math.hypot(movementX, movementY);
      this.#node.scrollBy(-movementX, -movementY);
    });
  }

  get zoomed() {
    return this.#node.classList.contains("zoomed");
  }

  /** The thumbnail stands in until the sharp picture lies over it. `next` is fetched ahead. A stack's frames share a zoom. */
  show(entry, next) {
    const { picture } = entry;
    const spot = this.zoomed && picture.stack && picture.stack === this.#entry.picture.stack && [this.#node.scrollLeft, this.#node.scrollTop];
    this.#entry = entry;
    this.#frame = el(
      "div",
      {
        class: "frame",
        style: { "--ratio": picture.width / picture.height || 1, "--full-width": `${picture.width / devicePixelRatio}px` },
        onclick: (event) => {
          if (this.#dragged > DRAG_PIXELS || this.#cover || event.detail > 1) return;
          if (event.target.matches(".overlay-label[data-layer=people]")) this.#onPerson(event.target.dataset.person);
          else this.zoom(!this.zoomed, event);
        },
      },
      el("img", { src: thumbnailUrl(entry), alt: pictureLabel(picture), draggable: false }),
      this.#cover,
    );
    fill(this.#node, this.#frame);
    byId("viewer-download").hidden = picture.offline;
    this.zoom(Boolean(spot));
    if (spot) this.#node.scrollTo(...spot);
    this.showFindings(picture);

    // A held arrow key would otherwise have the server decode every picture that it passes.
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      if ((await this.#sharpen("large")) && next) new Image().src = previewUrl(next, "large");
    }, LINGER_MS);
  }

  /** Lays a node over the picture, in place of the overlays. It gets the clicks. Null takes it away. */
  cover(node) {
    this.#cover?.remove();
    this.#cover = node;
    if (node) this.#frame.append(node);
  }

  showFindings(picture) {
    for (const { node } of this.#layers) node.remove();
    this.#layers = overlays(picture);
    const { matched } = this.#entry;
    for (const node of this.#layers.find(({ name }) => name === "people")?.node.querySelectorAll("[data-person]") ?? []) {
      node.classList.toggle("unmatched", matched.length > 0 && !matched.includes(Number(node.dataset.person)));
    }
    fill(byId("switches"), this.#layers.map((layer) => this.#switch(layer)));
    this.#drawLayers();
  }

  /** Zooms in on the point that was clicked, or on the middle. */
  zoom(on, click) {
    const before = this.#frame.getBoundingClientRect();
    const x = click ? (click.clientX - before.left) / before.width : 0.5;
    const y = click ? (click.clientY - before.top) / before.height : 0.5;
    this.#node.classList.toggle("zoomed", on);
    byId("viewer-zoom").setAttribute("aria-pressed", on);
    if (!on) return;
    const { clientWidth, clientHeight } = this.#node;
    this.#node.scrollTo(x * this.#frame.clientWidth - clientWidth / 2, y * this.#frame.clientHeight - clientHeight / 2);
    this.#node.focus();
    this.#sharpen("full");
  }

  /** Switches these layers off if any of them is drawn, or else on. */
  toggle(names) {
    const drawn = this.#layers.some(({ name }) => names.includes(name) && this.#shown.has(name));
    for (const name of names) this.#shown[drawn ? "delete" : "add"](name);
    localStorage.setItem(STORED, JSON.stringify([...this.#shown]));
    this.#drawLayers();
  }

  /** Fades what is drawn of all but one person; with null, of nobody. */
  single(number) {
    for (const node of this.#frame.querySelectorAll("[data-person]")) {
      const isOwn = Number(node.dataset.person) === number;
      node.classList.toggle("singled", isOwn);
      node.classList.toggle("faded", !isOwn && number !== null);
    }
  }

  async #sharpen(size) {
    const frame = this.#frame;
    const src = previewUrl(this.#entry, size);
    const image = el("img", { class: size, src, alt: "", draggable: false });
    const loaded = await image.decode().then(() => true, () => false);
    // An image does not tell why it failed.
    const cause = !loaded && (await request(src).then(() => null, ({ message }) => message));
    if (frame !== this.#frame || frame.querySelector(`.${size}, .full`)) return false;
    if (loaded) [...frame.querySelectorAll("img")].at(-1).after(image);
    if (cause) {
      this.#node.querySelector(".stage-note")?.remove();
      this.#node.append(el("p", { class: "stage-note", role: "status" }, cause));
      byId("viewer-download").hidden = true;
    }
    return loaded;
  }

  #switch({ name, title }) {
    return button({ class: "chip", "data-layer": name, onclick: () => this.toggle([name]) }, title);
  }

  #drawLayers() {
    this.#layers.forEach((layer, index) => {
      const on = this.#shown.has(layer.name);
      const chip = byId("switches").children[index];
      chip.setAttribute("aria-pressed", on);
      if (on) this.#frame.append(layer.node);
      else layer.node.remove();
      if (on && layer.complete && !layer.asked) this.#complete(layer, chip);
    });
  }

  async #complete(layer, chip) {
    layer.asked = true;
    chip.setAttribute("aria-busy", true);
    await sleep(LINGER_MS);
    let done = false;
    try {
      if (layer.node.isConnected) done = await layer.complete().then(() => true);
    } finally {
      layer.asked = done;
      chip.setAttribute("aria-busy", false);
    }
  }
}
