// Completions: the search box's, as an ARIA combobox, and those of keywords.

import { get } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { latestWins } from "./tasks.js";

const PAUSE_MS = 80;

/** Offers the collection's keywords for the last of those that are being typed, so that tags stay alike. */
export const offerKeywords = latestWins(async (isLatest, typed) => {
  const [, before, last] = /^(.*[,;]\s*|\s*)(.*)$/.exec(typed);
  const found = await get("/api/complete", { q: `keyword:"${last}` }).catch(() => null);
  const keywords = (found?.completions ?? []).map(({ label }) => label.replace(/^keyword:=?"?|"$/g, ""));
  if (isLatest()) fill(byId("keywords"), keywords.map((each) => el("option", { value: before + each })));
});

export function attachCompletions(input, list) {
  let options = [];
  let active = -1;
  let timer;

  const load = latestWins(async (isLatest, text) => {
    const found = text ? await get("/api/complete", { q: text }).catch(() => null) : null;
    if (isLatest()) show(found?.completions ?? []);
  });

  const beforeCaret = () => input.value.slice(0, input.selectionStart);

  function show(completions) {
    const chosen = options[active]?.text; // An answer may arrive between the arrow key and Enter.
    options = completions;
    fill(list, options.map(optionElement));
    list.hidden = !options.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(options.findIndex(({ text }) => text === chosen));
  }

  function optionElement(option, index) {
    return el(
      "li",
      { id: `completion-${index}`, role: "option", onclick: () => accept(option) },
      el("span", {}, option.label),
      el("span", { class: "muted" }, option.hint),
    );
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((item, at) => item.setAttribute("aria-selected", at === index));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function close() {
    clearTimeout(timer);
    load("");
  }

  function accept({ text }) {
    clearTimeout(timer);
    const inQuotes = beforeCaret().split(/["“”]/).length % 2 === 0;
    const tail = inQuotes ? /^([^"“”]*["”])?\s*/ : text.endsWith(":") ? /^([\p{L}\p{N}.-]*:|[^\s()]*)/u : /^[^\s()]*\s*/;
    const end = input.selectionStart + tail.exec(input.value.slice(input.selectionStart))[0].length;
    input.setRangeText(text, 0, end, "end");
    if (text.endsWith(":")) load(text);
    else input.form.requestSubmit();
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    activate(-1);
    timer = setTimeout(() => load(beforeCaret()), PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    if (event.key === "ArrowDown") activate((active + 1) % options.length);
    else if (event.key === "ArrowUp") activate((active <= 0 ? options.length : active) - 1);
    else if (event.key === "Enter" && active >= 0) accept(options[active]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  input.form.addEventListener("submit", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus in the box.
}
