// One search's results, fetched a page at a time. An entry is `{picture, key, matched, rough, stack}`.

import { ApiError, get } from "./api.js";

const KEPT_PAGES = 12;

const outdated = () => new ApiError("These results are out of date. Refresh them.", { outdated: true });

export class Results {
  /** The entries of the pages at hand, by page number. */
  pages = new Map();
  #parameters;
  #folding;
  #source;
  #pending = new Map();

  static async open(parameters, pageSize = 100) {
    return new Results(parameters, pageSize, await get("/api/search", { ...parameters, limit: pageSize }));
  }

  constructor({ stacks = false, ...parameters }, pageSize, first) {
    this.#parameters = parameters;
    this.#folding = { stacks };
    this.snapshot = first.snapshot;
    this.pageSize = pageSize;
    this.summary = first;
    this.total = first.total;
    this.#keep(0, first);
  }

  async page(number) {
    if (!this.pages.has(number) && !this.#pending.has(number)) {
      const kept = this.#read(number).then((answer) => this.#keep(number, answer));
      this.#pending.set(number, kept.finally(() => this.#pending.delete(number)));
    }
    return this.pages.get(number) ?? this.#pending.get(number);
  }

  async at(position) {
    return (await this.page(Math.floor(position / this.pageSize)))[position % this.pageSize];
  }

  /** The entry, if its page is at hand. */
  known(position) {
    return this.pages.get(Math.floor(position / this.pageSize))?.[position % this.pageSize];
  }

  /** Names these results to the API, which then knows the files and people that matched. */
  get source() {
    const { q, loose } = this.#parameters;
    if (this.#source?.snapshot !== this.snapshot) this.#source = { snapshot: this.snapshot, q: q ?? "", ...(loose && { loose: true }) };
    return this.#source;
  }

  /** With `frames`, also those that are folded into these. */
  async ids(from, to, frames = true) {
    return (await this.#ask("/api/ids", { offset: from, limit: to - from + 1, frames, ...this.#folding })).ids;
  }

  async months() {
    return (await this.#ask("/api/months", this.#folding)).months;
  }

  /** Reads these pages again after a change, and forgets the others. The pictures and their order stay. */
  async reload(numbers) {
    const answers = await Promise.all(numbers.map((number) => this.#read(number)));
    this.pages.clear();
    numbers.forEach((number, place) => this.#keep(number, answers[place]));
  }

  /** `{facets, total}` of these pictures or, `afresh`, of those that the query finds now. */
  facets(afresh) {
    return afresh ? get("/api/facets", this.#parameters) : this.#ask("/api/facets");
  }

  /** Where a picture is, or null. */
  async find(id) {
    for (const [number, entries] of this.pages) {
      const place = entries.findIndex((entry) => entry.picture.id === id);
      if (place >= 0) return number * this.pageSize + place;
    }
    return (await this.#ask("/api/position", { picture: id, ...this.#folding })).position;
  }

  #read(number) {
    return this.#ask("/api/search", { offset: number * this.pageSize, limit: this.pageSize, ...this.#folding });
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

  #keep(number, { pictures, keys, matched, rough, stacks }) {
    // A picture that has left the index would shift the rest of its page.
    if (pictures.length < Math.min(this.pageSize, this.total - number * this.pageSize)) throw outdated();
    const entries = pictures.map((picture, place) => ({ picture, key: keys[place], matched: matched[place], rough: rough[place], stack: stacks[place] }));
    this.pages.set(number, entries);
    if (this.pages.size > KEPT_PAGES) {
      const byDistance = [...this.pages.keys()].sort((a, b) => Math.abs(b - number) - Math.abs(a - number));
      this.pages.delete(byDistance[0]);
    }
    return entries;
  }
}
