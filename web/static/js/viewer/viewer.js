// The dialog that steps through results one large picture at a time.

import { correct, get, originalUrl, searchUrl } from "../api.js";
import { byId, fill, hasModifier, isTyping } from "../dom.js";
import { fileName, number } from "../format.js";
import { latestWins, queue } from "../tasks.js";
import { detailElements } from "./details.js";
import { peopleList } from "./people.js";
import { Stage } from "./stage.js";

const SWIPE_PIXELS = 60;
const LAYER_KEYS = { b: ["people", "candidates"], s: ["skeleton"], l: ["limbs"], o: ["outline"], k: ["skin"] };

export class Viewer {
  #dialog = byId("viewer");
  #stage;
  #hooks;
  #results;
  #entry;
  #inTurn = queue();

  /** Where the picture is among the results; null for one that is shown alone. */
  position = null;

  /**
   * `layers` are the overlays to start with. Hooks: `onShow(entry)`, `onClose()`, `onCorrect(position, previous)`;
   * to select, `isSelected(id)` and `toggle(id)`.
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
    };
    for (const [name, action] of Object.entries(actions)) byId(`viewer-${name}`).addEventListener("click", action);
    byId("viewer-select").hidden = !hooks.toggle;
    this.#showPanel(JSON.parse(localStorage.getItem("details")) ?? innerWidth > 800);

    this.#dialog.addEventListener("cancel", (event) => {
      event.preventDefault();
      if (this.#stage.zoomed) this.#stage.zoom(false);
      else actions.close();
    });
    addEventListener("keydown", (event) => {
      if (!this.isOpen || isTyping(event) || hasModifier(event)) return;
      const key = event.key.toLowerCase();
      const action = {
        i: actions.info,
        z: actions.zoom,
        ...(LAYER_KEYS[key] && { [key]: () => this.#stage.toggle(LAYER_KEYS[key]) }),
        ...(event.target === byId("stage") && { " ": actions.select }),
        ...(!this.#stage.zoomed && { arrowleft: actions.previous, arrowright: actions.next }),
      }[key];
      if (!action) return;
      event.preventDefault();
      action();
    });
    this.#attachSwipe(byId("stage"));
  }

  get isOpen() {
    return this.#dialog.open;
  }

  /** Shows one of `results`: anything with `total` and `at(position)`. */
  open = latestWins(async (isLatest, results, position) => {
    this.#results = results;
    this.position = position;
    const entry = await results.at(position);
    const next = position + 1 < results.total ? await results.at(position + 1) : null;
    if (isLatest() && this.#results) await this.#show(entry, next);
  });

  async openAlone(id) {
    const { picture, key } = await get(`/api/pictures/${id}`);
    this.position = null;
    await this.#show({ picture, key });
  }

  close() {
    this.#results = this.#entry = null;
    this.#dialog.close();
  }

  async #show(entry, next) {
    const { picture } = (this.#entry = entry);
    const alone = this.position === null;
    if (!this.isOpen) this.#dialog.showModal();
    byId("viewer-name").textContent = fileName(picture.path);
    byId("viewer-place").textContent = alone ? "" : `${number(this.position + 1)} of ${number(this.#results.total)}`;
    byId("viewer-previous").disabled = alone || this.position === 0;
    byId("viewer-next").disabled = !next;
    byId("viewer-download").href = originalUrl(entry);
    byId("viewer-download").hidden = picture.offline;
    this.#showSelected();
    this.#stage.show(entry, next);
    this.#hooks.onShow?.(entry);
    byId("details").inert = true; // It still describes, and would correct, the picture before.
    await this.#showDetails(entry);
  }

  async #showDetails(entry) {
    const details = await get(`/api/pictures/${entry.picture.id}`);
    const changed = entry.picture.presence !== details.picture.presence;
    entry.picture = { ...details.picture, why: entry.picture.why };
    if (entry !== this.#entry) return;
    if (changed) this.#stage.showFindings(entry.picture);
    const panel = byId("details");
    const focused = panel.contains(document.activeElement) && document.activeElement.getAttribute("aria-label");
    const people = peopleList(entry, details.people, (number) => this.#stage.single(number));
    fill(panel, detailElements(entry.picture, details.tags, people, (count) => this.#saveCount(entry, count)));
    panel.inert = false;
    byId("viewer-like").href = searchUrl(details.like);
    if (focused) panel.querySelector(`[aria-label="${focused}"]`)?.focus();
    if (!this.#dialog.contains(document.activeElement)) byId("stage").focus();
  }

  /** Quick clicks are stored in their order, and the panel is redrawn after the last. */
  #saveCount = latestWins((isLatest, entry, count) => {
    const position = this.position;
    return this.#inTurn(async () => {
      const previous = await correct([{ id: entry.picture.id, count }]);
      if (isLatest()) await this.#showDetails(entry);
      this.#hooks.onCorrect(position, previous);
    });
  });

  #step(by) {
    const position = this.position + by;
    if (this.position !== null && position >= 0 && position < this.#results.total) this.open(this.#results, position);
  }

  #showPanel(on) {
    byId("details").hidden = !on;
    byId("viewer-info").setAttribute("aria-pressed", on);
    if (this.isOpen) localStorage.setItem("details", on);
  }

  #showPerson(number) {
    this.#showPanel(true);
    const row = byId("details").querySelector(`[data-person="${number}"]`);
    if (row?.hidden) row.parentNode.querySelector("button").click();
    row?.focus();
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
    stage.addEventListener("pointerdown", (event) => (start = event));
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
