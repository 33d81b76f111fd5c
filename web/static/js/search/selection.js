// What is selected: pictures from any number of searches. It lasts as long as the tab.

import { send } from "../api.js";

const STORED = "selection";

export class Selection {
  #onChange;
  #results = null;
  #last = null;
  #begun = false;

  /** By id, the search that a picture was picked in. That says which of its files and people are meant. */
  #picked = new Map();

  constructor(onChange) {
    this.#onChange = onChange;
    this.#recall();
    addEventListener("pageshow", ({ persisted }) => persisted && this.reset({ picks: stored() }));
    addEventListener("pagehide", () => store(this.picks));
  }

  get size() {
    return this.#picked.size;
  }

  get ids() {
    return [...this.#picked.keys()];
  }

  /** As the API takes them: for each search, its `ids`. */
  get picks() {
    const bySearch = Map.groupBy(this.#picked.keys(), (id) => this.#picked.get(id));
    return [...bySearch].map(([search, ids]) => ({ ...search, ids }));
  }

  /** Whether a click on a picture selects it. */
  get isActive() {
    return this.#begun || this.size > 0;
  }

  has(id) {
    return this.#picked.has(id);
  }

  moveTo(results) {
    this.#results = results;
    this.#last = null;
    this.#onChange();
  }

  /** Starts afresh, with `picks`. One that has `begun` is active while it is empty. */
  reset({ picks = [], begun = false } = {}) {
    this.#begun = begun;
    this.#last = null;
    this.#recall(picks);
    this.#onChange();
  }

  toggle(id) {
    this.#set([id], !this.has(id), this.#results);
  }

  /** Adds all the results; with `best`, only the frame that leads each stack. */
  async addAll(best = false) {
    const results = this.#results;
    if (results?.total) this.#set(await results.ids(0, results.total - 1, !best), true, results);
  }

  /** Toggles a tile, with its frames. With `extend`, all from the one picked before follow it, on screen or not. */
  async pick(position, extend) {
    const results = this.#results;
    const from = (extend ? this.#last : null) ?? position;
    this.#last = position;
    const { picture, stack } = await results.at(position);
    const on = !this.has(picture.id);
    const isOne = from === position && !stack;
    this.#set(isOne ? [picture.id] : await results.ids(Math.min(from, position), Math.max(from, position)), on, results);
  }

  /** Hands the selection to the server, which names it with a snapshot. */
  async snapshot() {
    return (await send("POST", "/api/selections", { picks: this.picks })).snapshot;
  }

  #set(ids, on, results) {
    const search = results?.source ?? {};
    for (const id of ids) on ? this.#picked.set(id, search) : this.#picked.delete(id);
    this.#onChange();
  }

  #recall(picks = stored()) {
    this.#picked = new Map(picks.flatMap(({ ids, ...search }) => ids.map((id) => [id, search])));
  }
}

// Each id is stored as its step from the one before, or a million would pass the browser's limit.
function store(picks) {
  const steps = (ids) => ids.toSorted((a, b) => a - b).map((id, place, sorted) => id - (sorted[place - 1] ?? 0));
  sessionStorage.setItem(STORED, JSON.stringify(picks.map((pick) => ({ ...pick, ids: steps(pick.ids) }))));
}

function stored() {
  return (JSON.parse(sessionStorage.getItem(STORED)) ?? []).map((pick) => {
    let id = 0;
    return { ...pick, ids: pick.ids.map((step) => (id += step)) };
  });
}
