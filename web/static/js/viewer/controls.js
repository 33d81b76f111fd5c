// The viewer's controls for a picture's count, stars, keywords and check mark.
// They stay in the page while its details are redrawn, or a click that spans a redraw would be lost.

import { change, keywordsIn, tag } from "../changes.js";
import { byId, el, fill } from "../dom.js";
import { presenceText } from "../format.js";

export class Controls {
  #picture;
  #saving = 0;

  constructor() {
    const count = byId("count");
    const step = (by) => this.#correct(Math.max((count.valueAsNumber || 0) + by, 0));
    const clicks = {
      fewer: () => step(-1),
      more: () => step(1),
      nobody: () => this.#correct(0),
      uncorrect: () => this.#correct(null),
      checked: () => this.check(),
    };
    for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
    count.addEventListener("change", () => count.value !== "" && count.reportValidity() && this.#correct(count.valueAsNumber));
    for (const star of byId("stars").children) {
      star.addEventListener("click", () => this.rate(this.#picture.rating === Number(star.value) ? 0 : Number(star.value)));
    }
    byId("add-keyword").addEventListener("submit", async (event) => {
      event.preventDefault();
      const add = keywordsIn(byId("keyword").value);
      event.target.reset();
      if (add.length) await tag({ ids: [this.#picture.id] }, { add });
    });
  }

  show(picture) {
    const isOther = picture.id !== this.#picture?.id;
    this.#picture = picture;
    if (isOther) byId("add-keyword").reset();
    // A number that is being typed, or is on its way to the server, is newer than this one.
    if (isOther || !(this.#saving > 1 || byId("count").matches(":focus"))) {
      byId("count").value = picture.presence === "unsure" ? "" : (picture.count ?? "");
    }
    fill(byId("presence"), presenceText(picture), picture.corrected && el("span", { class: "muted" }, " (corrected)"));
    byId("uncorrect").hidden = !picture.corrected;
    byId("nobody").hidden = picture.presence === "clear";
    byId("checked").setAttribute("aria-pressed", picture.checked);
    for (const star of byId("stars").children) {
      const value = Number(star.value);
      star.setAttribute("aria-pressed", value === picture.rating);
      star.classList.toggle("lit", value > 0 && value <= picture.rating);
    }
  }

  rate(rating) {
    return tag({ ids: [this.#picture.id] }, { rating });
  }

  check() {
    return change(["POST", "/api/checks", { ids: [this.#picture.id], done: !this.#picture.checked }]);
  }

  /** A count of null takes the correction back. */
  async #correct(count) {
    byId("count").value = count ?? "";
    this.#saving++;
    await change(["POST", "/api/corrections", { corrections: [{ id: this.#picture.id, count }] }]).finally(() => this.#saving--);
  }
}
