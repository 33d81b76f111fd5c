// The scrolling grid. Only the tiles near the screen exist.

import { setStyle } from "../dom.js";
import { Layout } from "./layout.js";
import { markSelected, tileElement } from "./tile.js";

const MARGIN = 700;
const SETTLE_MS = 60;

export class Grid {
  #node;
  #options;
  #results = null;
  #look;
  #layout = null;
  #tiles = new Map();
  #lastImages = new Map();
  #current = 0;
  #held = null;
  #timer;

  /**
   * Options: `href(entry)`, `isSelected(id)`, `onError(error)`, and
   * `onScroll(tile)`, which hears of the first `{position, entry}` on the screen once the top of the grid has left it.
   */
  constructor(node, options) {
    this.#node = node;
    this.#options = options;
    addEventListener("scroll", () => this.#draw(), { passive: true });
    addEventListener("resize", () => this.#draw());
    new ResizeObserver(() => requestAnimationFrame(() => this.#draw())).observe(node);
    node.addEventListener("focusin", (event) => this.#makeCurrent(this.positionOf(event.target)));
  }

  /**
   * Shows `results` (or nothing) from the top, or from a `place` that `place()` gave. The `look` has the `layer` to draw
   * on the people who matched, whether to show only `crops` of them, whether tiles are `large`, and whether it is `comparing` frames.
   */
  show(results, place, look) {
    this.#look = look;
    this.#results = results;
    this.#layout = results && new Layout(results, this.#node.clientWidth, look);
    this.#clear();
    this.#current = 0;
    this.#held = null;
    const known = results && place && place.position < results.total;
    if (!known) scrollTo(0, 0);
    this.#draw(known ? place : null);
  }

  /** The first result on the screen and how far down it is. Unlike a scroll offset, this survives a new layout. */
  place() {
    if (!this.#layout || scrollY === 0) return null;
    // Until the user scrolls, the place stands. Reading it off estimated rows again would shift it.
    if (this.#held?.scrollY === scrollY) return this.#held.place;
    const top = this.#screenTop();
    const { tiles, missing } = this.#layout.between(top, top + innerHeight);
    const position = (tiles[0] ?? missing[0])?.position;
    return position === undefined ? null : { position, offset: this.#layout.box(position).top - top };
  }

  positionOf(element) {
    const tile = element.closest(".tile");
    return tile && tile.getAttribute("aria-posinset") - 1;
  }

  async focus(position) {
    const results = this.#results;
    if (!results || position < 0 || position >= results.total) return;
    await this.#load(Math.floor(position / results.pageSize));
    if (results !== this.#results) return;
    this.#draw();
    if (!this.#tiles.has(position)) this.#draw({ position, offset: innerHeight / 3 });
    const link = this.#tiles.get(position)?.firstChild;
    link?.focus({ preventScroll: true });
    link?.scrollIntoView({ block: "nearest" });
  }

  /** The result in the row above (-1) or below (1) that is nearest across. */
  across(position, direction) {
    const from = this.#layout.box(position);
    const y = direction > 0 ? from.top + from.height + 10 : from.top - 10;
    const distance = ({ box }) => Math.abs(box.left + box.width / 2 - from.left - from.width / 2);
    const { tiles } = this.#layout.between(y, y + 1);
    return tiles.sort((a, b) => distance(a) - distance(b))[0]?.position ?? position;
  }

  showSelection() {
    for (const tile of this.#tiles.values()) markSelected(tile, this.#options.isSelected(Number(tile.dataset.id)));
  }

  jump(position) {
    const header = document.querySelector("header").offsetHeight;
    this.#draw({ position, offset: header + 4, jumped: true });
  }

  /** Whether a scan has yet to analyse any of the pictures near the screen. */
  get isWaiting() {
    return [...this.#tiles.values()].some(({ entry: { picture, rough } }) => rough || !(picture.presence || picture.unreadable));
  }

  /** Shows the pictures as they are now. Nothing moves, and a tile that has not changed stays. */
  async reload() {
    const results = this.#results;
    await results?.reload([...new Set([...this.#tiles.keys()].map((position) => Math.floor(position / results.pageSize)))]);
    if (!results || results !== this.#results) return;
    const hadFocus = this.#node.contains(document.activeElement);
    this.#clear(({ entry }, position) => JSON.stringify(entry) !== JSON.stringify(results.known(position)));
    this.#draw();
    if (hadFocus) this.#tiles.get(this.#current)?.firstChild.focus({ preventScroll: true });
  }

  /** A picture that stays on screen keeps its image, or results that follow a drag would flicker. */
  #clear(isOutdated = () => true) {
    this.#lastImages = new Map([...this.#tiles.values()].map((tile) => [Number(tile.dataset.id), tile.querySelector("img")]));
    this.#remove(isOutdated);
  }

  #remove(isUnwanted) {
    for (const [position, tile] of this.#tiles) {
      if (!isUnwanted(tile, position)) continue;
      tile.remove();
      this.#tiles.delete(position);
    }
  }

  #screenTop() {
    return -this.#node.getBoundingClientRect().top;
  }

  /** Measuring a page changes the height of all below it, so `place` is put back where it was. */
  #draw(place = this.place()) {
    if (!this.#layout) return setStyle(this.#node, { height: 0 });
    const width = this.#node.clientWidth;
    if (width && width !== this.#layout.width) this.#layout = new Layout(this.#results, width, this.#look);

    const layout = this.#layout;
    layout.measure();
    const top = place ? layout.box(place.position).top - place.offset : this.#screenTop();
    const { tiles, missing } = layout.between(top - MARGIN, top + innerHeight + MARGIN);
    setStyle(this.#node, { height: `${layout.height}px` });
    if (Math.abs(top - this.#screenTop()) >= 1) scrollBy(0, top - this.#screenTop());
    this.#held = place && { place, scrollY };
    this.#arrange(tiles);
    const reached = place?.jumped && { position: place.position, entry: this.#results.known(place.position) };
    this.#options.onScroll(reached || (top > 0 && tiles.find(({ box }) => box.top >= top)));

    // Dragging the scroll bar passes many pages that nobody waits for.
    clearTimeout(this.#timer);
    const load = () => missing.forEach(({ page }) => this.#load(page));
    if (tiles.length) load();
    else this.#timer = setTimeout(load, SETTLE_MS);
  }

  async #load(page) {
    const results = this.#results;
    if (!results || results.pages.has(page)) return;
    try {
      await results.page(page);
    } catch (error) {
      if (results === this.#results) this.#options.onError(error);
      return;
    }
    if (results === this.#results) this.#draw();
  }

  #arrange(wanted) {
    const positions = new Set(wanted.map(({ position }) => position));
    this.#remove((_, position) => !positions.has(position));
    let previous = null;
    for (const { position, entry, box } of wanted) {
      let tile = this.#tiles.get(position);
      if (!tile) {
        const [href, image] = [this.#options.href(entry), this.#lastImages.get(entry.picture.id)];
        tile = tileElement(entry, position, href, image, this.#look);
        tile.entry = structuredClone(entry); // The viewer keeps the entry itself up to date.
        tile.setAttribute("aria-setsize", this.#results.total);
        markSelected(tile, this.#options.isSelected(entry.picture.id));
        this.#tiles.set(position, tile);
        this.#node.insertBefore(tile, previous ? previous.nextSibling : this.#node.firstChild);
      }
      setStyle(tile, Object.fromEntries(Object.entries(box).map(([side, value]) => [side, `${value}px`])));
      previous = tile;
    }
    this.#makeCurrent(this.#current);
  }

  /** The grid is one stop for Tab; the arrow keys move within it. */
  #makeCurrent(position) {
    this.#current = position;
    const stop = this.#tiles.get(position) ?? this.#node.firstChild;
    for (const tile of this.#tiles.values()) tile.firstChild.tabIndex = tile === stop ? 0 : -1;
  }
}
