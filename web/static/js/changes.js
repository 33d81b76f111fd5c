// Changing the user's own data, and taking changes back.

import { send } from "./api.js";
import { button } from "./dom.js";
import { counted } from "./format.js";
import { toast } from "./messages.js";
import { queue } from "./tasks.js";

const undoable = [];
const listeners = [];

// Keys can come faster than answers.
const inTurn = queue();

/** `listener(answer)` shows what a change or an undo has done. The next change waits for it. */
export const onChange = (listener) => listeners.push(listener);

/** Resolves once the changes that are on their way have been stored. */
export const settled = () => inTurn(() => {});

export const canUndo = () => undoable.length > 0;

/** Sends `[method, path, body]` requests, which one undo takes back together. Returns the last answer. */
export const change = (...requests) =>
  inTurn(async () => {
    const ids = [];
    let answer;
    for (const request of requests) {
      answer = await send(...request);
      if (answer.change && ids.push(answer.change) === 1) undoable.push(ids);
    }
    await tell(answer);
    return { ...answer, ids };
  });

/** Takes back the change that had these `ids`, or else this page's latest. */
export const undo = (ids) =>
  inTurn(async () => {
    ids ??= undoable.at(-1);
    if (!undoable.includes(ids)) return toast("There is nothing to undo.");
    let answer;
    for (const id of ids.toReversed()) {
      try {
        answer = await send("POST", "/api/undo", { change: id });
      } catch (error) {
        if (error.details?.status !== 410) throw error; // One that is gone must not bar the way to earlier ones.
      }
    }
    undoable.splice(undoable.indexOf(ids), 1);
    toast(answer ? `Undone: ${answer.label}.` : "That cannot be undone any more.");
    await tell({ ...answer, undone: true });
  });

/** Says what was done, with a way back; or `otherwise`, if all was so already. */
export function report({ ids }, done, otherwise = "Nothing changed.", ...more) {
  if (ids.length) toast(done, ...more, button({ class: "link", onclick: () => undo(ids) }, "Undo"));
  else toast(otherwise);
}

/** `pictures` names them as the API does. `tags` has `add`, `remove` and `rating`. */
export async function tag(pictures, tags) {
  const answer = await change(["POST", "/api/tags", { ...pictures, ...tags }]);
  const changed = counted(answer.count, "picture");
  const rated = { "-1": `Rejected ${changed}.`, 0: `Took the stars from ${changed}.` }[tags.rating];
  report(answer, tags.add || tags.remove ? `Tagged ${changed}.` : (rated ?? `Gave ${changed} ${counted(tags.rating, "star")}.`));
}

export const RATING_KEYS = { 0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 5, x: -1 };

export const keywordsIn = (typed) => typed.split(/[,;]/).map((each) => each.trim()).filter(Boolean);

export const isUndoKey = (event) => event.key.toLowerCase() === (event.ctrlKey || event.metaKey ? "z" : "u") && !event.altKey && !event.shiftKey;

const tell = (answer) => Promise.all(listeners.map((listener) => listener(answer)));
