// The page's small forms.

import { byId, el, fill } from "../dom.js";

/** Opens a form and calls `act(values, signal)` on submit. It stays open while that works, and shows its error. Closing aborts it. */
export function ask(id, title, act) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  const [cancel, submit] = form.querySelectorAll(".actions button");
  const error = form.querySelector(".error");
  form.reset();
  form.querySelector("h2").textContent = title;
  error.textContent = "";
  const closed = new AbortController();
  dialog.onclose = () => dialog.open || closed.abort();
  cancel.onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    const label = submit.textContent;
    Object.assign(submit, { disabled: true, textContent: "Working…" });
    try {
      await act(Object.fromEntries(new FormData(form)), closed.signal);
      if (!closed.signal.aborted) dialog.close();
    } catch (failure) {
      if (!closed.signal.aborted) error.textContent = failure.message;
    }
    Object.assign(submit, { disabled: false, textContent: label });
  };
  dialog.showModal();
}

/** Calls `act(name, values)`. The names of `inUse` are offered. */
export function askName(title, inUse, act, id = "name-dialog") {
  fill(byId("names-in-use"), inUse.map(({ name }) => el("option", { value: name })));
  ask(id, title, (values) => act(values.name, values));
}

export function confirm(question, verb, act) {
  byId("confirm-dialog").querySelector(".primary").textContent = verb;
  ask("confirm-dialog", question, act);
}
