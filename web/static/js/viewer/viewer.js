// The dialog that steps through results one large picture at a time.

import { get, searchUrl, url } from "../api.js";
import { canUndo, isUndoKey, onChange, RATING_KEYS, undo } from "../changes.js";
import { byId, fill, hasModifier, isTyping } from "../dom.js";
import { fileName, number } from "../format.js";
import { problem } from "../messages.js";
import { latestWins } from "../tasks.js";
import { Controls } from "./controls.js";
import { showDetails } from "./details.js";
import { Editor } from "./editor.js";
import { peopleList } from "./people.js";
import { Stage } from "./stage.js";

const SWIPE_PIXELS = 60;
const LAYER_KEYS = { b: ["people", "candidates"], f: ["faces"], s: ["skeleton"], l: ["limbs"], o: ["outline"], k: ["skin"] };

export class Viewer {
  #dialog = byId("viewer");
  #controls = new Controls();
  #editor = new Editor();
  #stage;
  #hooks;
  #results;
  #entry;
  #wanted = null;
  #wasClicked = false;

  /** Where the picture is among the results; null for one that is shown alone. */
  position = null;

  /**
   * `layers` are the overlays to start with. Hooks: `onShow(entry)` and `onClose()`; `keyAction(key)` for the page's
   * own keys; to select, `isSelected(id)` and `toggle(id)`.
   */
  constructor(layers, hooks) {
    this.#stage = new Stage(layers, (number) => this.#showPerson(number));
    this.#hooks = hooks;
    const actions = {
      close: () => hooks.onClose(),
      previous: () => this.#step(-1),
      next: () => this.#step(1),
      zoom: () => this.#stage.zoom(!this.#stage.zoomed),
      info: () => this.#showPanel(byId("details").hidden),
      select: () => this.#toggleSelected(),
      edit: () => this.#edit(!this.#isEditing),
      done: () => this.#edit(false),
      undo: () => undo(),
    };
    for (const [name, action] of Object.entries(actions)) byId(`viewer-${name}`).addEventListener("click", action);
    byId("viewer-select").hidden = !hooks.toggle;
    this.#showPanel(JSON.parse(localStorage.getItem("details")) ?? innerWidth > 800);

    this.#dialog.addEventListener("click", (event) => this.#dropOpeningClick(event), { capture: true });
    this.#dialog.addEventListener("cancel", (event) => {
      event.preventDefault();
      actions.close();
    });
    addEventListener("keydown", (event) => {
      const action = this.isOpen && this.#keyAction(event, actions);
      if (!action) return;
      event.preventDefault();
      if (!event.repeat || event.key.startsWith("Arrow")) action();
    });
    this.#attachSwipe(byId("stage"));
    onChange(() => this.isOpen && this.#load());
  }

  get isOpen() {
    return this.#dialog.open;
  }

  get #isEditing() {
    return !byId("edit-bar").hidden;
  }

  /** Shows one of `results`: anything with `total`, `at(position)` and the `source` that names them to the API. */
  open = latestWins(async (isLatest, results, position) => {
    this.#results = results;
    this.#wanted = position;
    const [entry, next] = await Promise.all([results.at(position), position + 1 < results.total && results.at(position + 1)]).catch(
      (error) => {
        this.#wanted = this.position;
        throw error;
      },
    );
    if (!isLatest() || !this.#results) return;
    this.position = position;
    await this.#show(entry, next);
  });

  /** For a picture that has no tile: one that did not match, or is folded into another. */
  async openAlone(id, source) {
    const { picture, key, matched } = await get(`/api/pictures/${id}`, source);
    this.position = this.#wanted = null;
    this.#results = { total: 0, source };
    await this.#show({ picture, key, matched });
  }

  close() {
    byId("count").blur(); // Stores a count that was typed.
    if (this.#isEditing) this.#edit(false);
    if (this.#stage.zoomed) this.#stage.zoom(false);
    this.#results = this.#entry = null;
    this.#wasClicked = false;
    this.#dialog.close();
  }

  async #show(entry, next) {
    // A count that was typed is stored as the field loses the focus, which must be before the picture changes.
    if (byId("count").matches(":focus")) byId("stage").focus();
    const { picture, key } = (this.#entry = entry);
    const alone = this.position === null;
    if (!this.isOpen) this.#dialog.showModal();
    byId("viewer-name").textContent = fileName(picture.path);
    byId("viewer-place").textContent = alone ? "" : `${number(this.position + 1)} of ${number(this.#results.total)}`;
    byId("viewer-previous").disabled = alone || this.position === 0;
    byId("viewer-next").disabled = !next;
    byId("viewer-like").href = searchUrl(`like:${picture.id}`);
    byId("viewer-download").href = url(`/pictures/${picture.id}/original`, { key, ...this.#results?.source });
    this.#showSelected();
    this.#stage.show(entry, next);
    this.#showEditable(picture);
    for (const part of this.#dialog.querySelectorAll("[data-detail]")) fill(part);
    this.#hooks.onShow?.(entry);
    await this.#load();
  }

  /** Reads the picture afresh, with the links that start from it. */
  #load = latestWins(async (isLatest) => {
    const entry = this.#entry;
    const details = await get(`/api/pictures/${entry.picture.id}`, this.#results?.source).catch((error) => error);
    if (!isLatest() || entry !== this.#entry) return;
    fill(byId("details-problem"), details instanceof Error && problem(details, () => this.#load()));
    if (details instanceof Error) return;

    const { picture, key, matched } = details;
    const [isTurned, isChanged] = [key !== entry.key, JSON.stringify([picture, matched]) !== JSON.stringify([entry.picture, entry.matched])];
    Object.assign(entry, { picture, key, matched });
    if (isTurned) this.#stage.show(entry);
    else if (isChanged) this.#stage.showFindings(picture);
    if (isChanged) this.#showEditable(picture);
    this.#controls.show(picture);
    showDetails(entry, details, peopleList(entry, details.people, (number) => this.#stage.single(number)));
    byId("viewer-undo").disabled = !canUndo();
    if (!this.#dialog.contains(document.activeElement) || !document.activeElement.checkVisibility()) byId("stage").focus();
  });

  #showEditable(picture) {
    this.#controls.show(picture);
    this.#editor.show(picture);
  }

  #keyAction(event, actions) {
    const key = event.key.toLowerCase();
    if (key === "escape") {
      if (event.target === byId("keyword")) return () => byId("stage").focus();
      return this.#stage.zoomed ? actions.zoom : this.#isEditing && actions.done;
    }
    if (isTyping(event)) return null;
    if (isUndoKey(event)) return actions.undo;
    if (hasModifier(event)) return null;
    return (
      this.#hooks.keyAction?.(key) ??
      {
        i: actions.info,
        z: actions.zoom,
        e: actions.edit,
        c: () => this.#controls.check(),
        r: () => this.#editor.turn(event.shiftKey ? 270 : 90),
        t: () => {
          this.#showPanel(true);
          byId("keyword").focus();
        },
        ...(this.#isEditing && { a: () => this.#editor.draft() }),
        ...(key in RATING_KEYS && { [key]: () => this.#controls.rate(RATING_KEYS[key]) }),
        ...(key in LAYER_KEYS && { [key]: () => this.#stage.toggle(LAYER_KEYS[key]) }),
        ...(event.target === byId("stage") && { " ": actions.select }),
        ...((!this.#stage.zoomed || event.shiftKey) && { arrowleft: actions.previous, arrowright: actions.next }),
      }[key]
    );
  }

  #edit(on) {
    byId("stage").focus();
    byId("edit-bar").hidden = !on;
    byId("switches").hidden = on;
    byId("viewer-edit").setAttribute("aria-pressed", on);
    this.#stage.cover(on ? this.#editor.node : null);
  }

  /** The second half of the double click that opened the viewer would zoom it, or press one of its buttons. */
  #dropOpeningClick(event) {
    if (event.detail > 1 && !this.#wasClicked) {
      event.preventDefault();
      event.stopPropagation();
    } else this.#wasClicked = true;
  }

  #step(by) {
    const position = this.#wanted + by;
    if (this.#results && position >= 0 && position < this.#results.total) this.open(this.#results, position);
  }

  #showPanel(on) {
    byId("details").hidden = !on;
    byId("viewer-info").setAttribute("aria-pressed", on);
    if (this.isOpen) localStorage.setItem("details", on);
  }

  #showPerson(number) {
    this.#showPanel(true);
    byId("details").querySelector(`[data-choice="${number}"]`)?.click();
    byId("details").querySelector(`[data-person="${number}"]`)?.focus();
  }

  #toggleSelected() {
    this.#hooks.toggle?.(this.#entry.picture.id);
    this.#showSelected();
  }

  #showSelected() {
    byId("viewer-select").setAttribute("aria-pressed", Boolean(this.#hooks.isSelected?.(this.#entry.picture.id)));
  }

  #attachSwipe(stage) {
    let start;
    stage.addEventListener("pointerdown", (event) => (start = !this.#isEditing && event));
    // Chromium would go on with an unseen fling, and spend the next tap on stopping it.
    stage.addEventListener("touchmove", (event) => {
      if (!start || event.touches.length > 1 || this.#stage.zoomed || !event.cancelable) return;
      const { clientX, clientY } = event.touches[0];
      if (Math.abs(clientX - start.clientX) > Math.abs(clientY - start.clientY)) event.preventDefault();
    });
    stage.addEventListener("pointerup", (event) => {
      if (!start || event.pointerType !== "touch" || this.#stage.zoomed) return;
      const moved = event.clientX - start.clientX;
      if (Math.abs(moved) > SWIPE_PIXELS) this.#step(-Math.sign(moved));
    });
  }
}
