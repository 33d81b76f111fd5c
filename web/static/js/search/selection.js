// Which results are selected: some ids, or all results but some ids.

import { send } from "../api.js";

export class Selection {
  #onChange;
  #results = null;
  #all = false;
  #ids = new Set();
  #last = null;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get size() {
    return this.#all ? this.#results.total - this.#ids.size : this.#ids.size;
  }

  has(id) {
    return this.#all !== this.#ids.has(id);
  }

  /** Starts afresh, with nothing or with `all` of `results`. */
  reset(results = this.#results, all = false) {
    this.#results = results;
    this.#all = all && results !== null;
    this.#ids.clear();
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
