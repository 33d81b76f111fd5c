// The control that corrects how many people a picture shows.

import { button, el, iconButton } from "../dom.js";
import { presenceText } from "../format.js";

/** `save(count)` stores a count, or with null takes the correction back. */
export function correctionControl(picture, save) {
  const known = picture.presence === "person" || picture.presence === "clear";
  const input = el("input", {
    type: "number",
    min: 0,
    value: known ? picture.count : "",
    placeholder: "?",
    "aria-label": "Number of people",
    onchange: () => input.value !== "" && input.reportValidity() && save(input.valueAsNumber),
  });
  const step = (by) => {
    input.value = Math.max((input.valueAsNumber || 0) + by, 0);
    save(input.valueAsNumber);
  };
  return [
    el("p", { id: "presence" }, presenceText(picture), picture.corrected && el("span", { class: "muted" }, " (corrected)")),
    el(
      "div",
      { class: "correction" },
      el(
        "div",
        { class: "stepper" },
        iconButton("minus", "One person fewer", () => step(-1)),
        input,
        iconButton("plus", "One person more", () => step(1)),
      ),
      picture.presence !== "clear" && button({ class: "button", onclick: () => save(0) }, "Nobody"),
      picture.corrected && iconButton("undo", "Take the correction back", () => save(null)),
    ),
  ];
}
