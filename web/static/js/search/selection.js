// What is selected: pictures picked from any number of searches, or all of one search's results but some.

import { send } from "../api.js";

export class Selection {
  #onChange;
  #results = null;
  #all = false;
  #ids = new Set();
  #last = null;
  #begun = false;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get size() {
    return this.#all ? this.#results.total - this.#ids.size : this.#ids.size;
  }

  /** The ids that were picked one by one, or as ranges. */
  get picked() {
    return this.#all ? [] : [...this.#ids];
  }

  get isOfAll() {
    return this.#all;
  }

  /** Whether a click on a picture selects it. */
  get isActive() {
    return this.#begun || this.size > 0;
  }

  has(id) {
    return this.#all !== this.#ids.has(id);
  }

  /** Pictures that were picked stay. "All" means the results that it was said of, and ends with them. */
  moveTo(results) {
    this.#results = results;
    this.#last = null;
    if (this.#all) this.reset();
    else this.#onChange();
  }

  /** Starts afresh, with `ids` or with `all` the results. One that has `begun` is active while it is empty. */
  reset({ ids = [], all = false, begun = false } = {}) {
    this.#all = all && this.#results !== null;
    this.#begun = begun;
    this.#ids = new Set(ids);
    this.#last = null;
    this.#onChange();
  }

  toggle(id) {
    this.#set([id], !this.has(id));
  }

  /** Toggles a result. With `extend`, all from the one picked before follow it, on screen or not. */
  async pick(position, extend) {
    const results = this.#results;
    const from = (extend ? this.#last : null) ?? position;
    this.#last = position;
    const { id } = (await results.at(position)).picture;
    const on = !this.has(id);
    const ids = from === position ? [id] : await results.ids(Math.min(from, position), Math.max(from, position));
    if (results === this.#results) this.#set(ids, on);
  }

  /** Hands the selection to the server, which names it with a snapshot. */
  async snapshot() {
    const ids = [...this.#ids];
    if (!this.#all) return (await send("POST", "/api/selections", { ids })).snapshot;
    await this.#results.ids(0, 0); // Brings back a snapshot that the server has forgotten.
    return (await send("POST", "/api/selections", { snapshot: this.#results.snapshot, except: ids })).snapshot;
  }

  #set(ids, on) {
    for (const id of ids) this.#ids[on === this.#all ? "delete" : "add"](id);
    this.#onChange();
  }
}
