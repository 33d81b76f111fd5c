// One search's results, fetched a page at a time. An entry is `{picture, key, matched}`.

import { ApiError, get } from "./api.js";

const KEPT_PAGES = 12;

const outdated = () => new ApiError("These results are out of date. Refresh them.", { outdated: true });

export class Results {
  /** The entries of the pages at hand, by page number. */
  pages = new Map();
  #parameters;
  #pending = new Map();

  static async open(parameters, pageSize = 100) {
    return new Results(parameters, pageSize, await get("/api/search", { ...parameters, limit: pageSize }));
  }

  constructor(parameters, pageSize, first) {
    this.#parameters = parameters;
    this.snapshot = first.snapshot;
    this.pageSize = pageSize;
    this.summary = first;
    this.total = first.total;
    this.#keep(0, first);
  }

  async page(number) {
    if (!this.pages.has(number) && !this.#pending.has(number)) {
      const asked = this.#ask("/api/search", { offset: number * this.pageSize, limit: this.pageSize });
      const kept = asked.then((answer) => this.#keep(number, answer));
      this.#pending.set(number, kept.finally(() => this.#pending.delete(number)));
    }
    return this.pages.get(number) ?? this.#pending.get(number);
  }

  async at(position) {
    return (await this.page(Math.floor(position / this.pageSize)))[position % this.pageSize];
  }

  async ids(from, to) {
    return (await this.#ask("/api/ids", { offset: from, limit: to - from + 1 })).ids;
  }

  async facets() {
    return (await this.#ask("/api/facets")).facets;
  }

  /** Where a picture is among the pages at hand, or null. */
  find(id) {
    for (const [number, entries] of this.pages) {
      const place = entries.findIndex((entry) => entry.picture.id === id);
      if (place >= 0) return number * this.pageSize + place;
    }
    return null;
  }

  async #ask(path, more = {}) {
    const answer = await get(path, { ...this.#parameters, snapshot: this.snapshot, ...more });
    // The server forgets snapshots and then runs the query again. That will do only if nothing moved.
    if (answer.snapshot !== this.snapshot) {
      if (answer.revision !== this.summary.revision || answer.total !== this.total) throw outdated();
      this.snapshot = answer.snapshot;
    }
    return answer;
  }

  #keep(number, { pictures, keys, matched }) {
    // A picture that has left the index would shift the rest of its page.
    if (pictures.length < Math.min(this.pageSize, this.total - number * this.pageSize)) throw outdated();
    const entries = pictures.map((picture, place) => ({ picture, key: keys[place], matched: matched[place] }));
    this.pages.set(number, entries);
    if (this.pages.size > KEPT_PAGES) {
      const byDistance = [...this.pages.keys()].sort((a, b) => Math.abs(b - number) - Math.abs(a - number));
      this.pages.delete(byDistance[0]);
    }
    return entries;
  }
}
