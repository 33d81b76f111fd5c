// A rail of years and months beside results that are in order of date.

import { byId, el, fill, setStyle } from "../dom.js";
import { month } from "../format.js";
import { latestWins } from "../tasks.js";

const LABEL_PIXELS = 20;

const nameOf = (each) => (each.month ? month(each.month) : "No date");

export class Scrubber {
  #node = byId("scrubber");
  #handle = el("b");
  #months = [];
  #total = 0;
  #current = 0;

  /** `jump(position)` scrolls to a result, of which `follow` then hears. */
  constructor(jump) {
    const go = (index) => index in this.#months && jump(this.#months[index].position);
    const point = (event) => {
      const { top, height } = this.#node.getBoundingClientRect();
      const index = this.#monthAt(((event.clientY - top) / height) * this.#total);
      if (event.buttons) go(index);
      else this.#mark(index);
    };
    this.#node.addEventListener("pointerdown", (event) => {
      this.#node.setPointerCapture(event.pointerId);
      point(event);
    });
    this.#node.addEventListener("pointermove", point);
    this.#node.addEventListener("pointerleave", () => this.#mark(this.#current));
    this.#node.addEventListener("keydown", (event) => {
      const at = this.#current;
      const index = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: this.#months.length - 1 }[event.key];
      if (index === undefined) return;
      event.preventDefault();
      go(index);
    });
  }

  show = latestWins(async (isLatest, results) => {
    const months = results ? await results.months().catch(() => []) : [];
    if (!isLatest()) return;
    this.#months = months;
    this.#node.hidden = months.length < 2;
    if (this.#node.hidden) return;
    this.#total = results.total;
    this.#node.setAttribute("aria-valuemax", months.length - 1);
    fill(this.#node, this.#ticks(), this.#handle);
    this.follow(0);
  });

  /** Hears of the first result on the screen. */
  follow(position) {
    if (this.#node.hidden) return;
    this.#mark((this.#current = this.#monthAt(position)));
    this.#node.setAttribute("aria-valuenow", this.#current);
    this.#node.setAttribute("aria-valuetext", this.#handle.textContent);
  }

  #monthAt(position) {
    return this.#months.findLastIndex((each, index) => index === 0 || each.position <= position);
  }

  #mark(index) {
    this.#handle.textContent = nameOf(this.#months[index]);
    setStyle(this.#handle, { top: `${(100 * this.#months[index].position) / this.#total}%` });
  }

  /** A label for each year and a dot for each month, where there is room. */
  #ticks() {
    let [year, free] = [null, -Infinity];
    return this.#months.map((each) => {
      const top = (each.position / this.#total) * this.#node.clientHeight;
      const own = each.month?.slice(0, 4) ?? "–";
      if (top < free) return null;
      const label = own !== year && own;
      [year, free] = [own, top + (label ? LABEL_PIXELS : LABEL_PIXELS / 2)];
      return el("span", { style: { top: `${(100 * each.position) / this.#total}%` } }, label || "·");
    });
  }
}
