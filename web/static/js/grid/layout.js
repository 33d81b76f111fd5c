// Where every result lies. A page that has not been seen has an estimated height.

import { GAP, justify } from "./justify.js";
import { tileRatio } from "./tile.js";

// Browsers cap an element's height, Firefox at about 17 million pixels.
const MAX_ESTIMATE = 8e6;
const USUAL_RATIO = 1.25;

export class Layout {
  #results;
  #look;
  #target;
  #heights;
  #boxes = new WeakMap(); // By a page's entries, so that they go when the page does.

  constructor(results, width, look = {}) {
    this.#results = results;
    this.width = width;
    this.#look = look;
    this.#target = Math.min(Math.max(width / 5.2, 120), 240) * (look.large ? 1.8 : 1);
    const pages = Math.ceil(results.total / results.pageSize);
    const each = ((this.#target + GAP) * USUAL_RATIO * this.#target) / width;
    this.#heights = Float64Array.from({ length: pages }, (_, page) =>
      Math.ceil(Math.min(each * this.#size(page), MAX_ESTIMATE / pages)),
    );
  }

  get height() {
    return this.#top(this.#heights.length);
  }

  /** Lays out the pages that have arrived, which moves everything below them. */
  measure() {
    for (const [page, entries] of this.#results.pages) {
      if (this.#boxes.has(entries) || page >= this.#heights.length) continue;
      const ratios = entries.map((entry) => tileRatio(entry, this.#look));
      const { boxes, height } = justify(ratios, this.width, this.#target, page === this.#heights.length - 1);
      this.#boxes.set(entries, boxes);
      this.#heights[page] = height;
    }
  }

  /** The place of a result, from the top of the grid; an estimate, without width, if its page is not at hand. */
  box(position) {
    const page = Math.floor(position / this.#results.pageSize);
    const place = position % this.#results.pageSize;
    const box = this.#laidOut(page)?.[place];
    const top = this.#top(page);
    return box ? { ...box, top: top + box.top } : { top: top + (this.#heights[page] * place) / this.#size(page) };
  }

  /** The tiles between two heights, and the pages there that are not at hand. */
  between(from, to) {
    const { pageSize } = this.#results;
    const tiles = [];
    const missing = [];
    for (let page = 0, top = 0; page < this.#heights.length && top < to; top += this.#heights[page++]) {
      if (top + this.#heights[page] <= from) continue;
      const boxes = this.#laidOut(page);
      if (!boxes) {
        const share = Math.max(from - top, 0) / this.#heights[page];
        missing.push({ page, position: page * pageSize + Math.floor(share * this.#size(page)) });
      }
      boxes?.forEach((box, place) => {
        if (top + box.top + box.height <= from || top + box.top >= to) return;
        const entry = this.#results.pages.get(page)[place];
        tiles.push({ position: page * pageSize + place, entry, box: { ...box, top: top + box.top } });
      });
    }
    return { tiles, missing };
  }

  #size(page) {
    return Math.min(this.#results.pageSize, this.#results.total - page * this.#results.pageSize);
  }

  #top(page) {
    return this.#heights.subarray(0, page).reduce((sum, height) => sum + height, 0);
  }

  #laidOut(page) {
    return this.#boxes.get(this.#results.pages.get(page));
  }
}
