// Keeping the pose editor and the query in step.

import { get } from "../api.js";
import { byId } from "../dom.js";
import { PoseEditor } from "../pose/editor.js";
import { latestWins, paced } from "../tasks.js";
import { addressWith } from "./address.js";

const PACE_MS = 120; // Safari refuses more than ten changes of address a second.

function poseTerm({ joints, mirror }) {
  const points = Object.entries(joints).map(([name, at]) => `${name}=${at}`);
  return points.length ? `pose-like:${mirror ? "" : "="}"${points.join(" ")}"` : "";
}

/**
 * `search(address, replace)` shows results, in a new entry of the history or in the current one.
 * Returns the function that is told each query, and whether the editor is open.
 */
export function attachPoseEditor(search) {
  let rest = "";
  let drawn = null;
  let newEntry = false;
  let reading = Promise.resolve();

  const follow = paced(PACE_MS, async () => {
    await reading;
    const replace = !newEntry;
    newEntry = false;
    drawn = `${rest} ${poseTerm(editor.pose)}`.trim();
    await search(addressWith({ q: drawn }), replace);
  });

  const editor = new PoseEditor((continues) => {
    newEntry ||= !continues;
    follow();
  });

  const read = latestWins(async (isLatest, q) => {
    // A query that is refused says so beside the results, and the editor keeps what it had.
    const answer = await get("/api/pose", { q }).catch(() => null);
    if (!answer || !isLatest()) return;
    rest = answer.rest;
    if (answer.joints) editor.pose = answer;
  });

  return (q, isOpen) => {
    byId("pose-editor").hidden = !isOpen;
    document.body.classList.toggle("posing", isOpen);
    byId("open-editor").setAttribute("aria-expanded", isOpen);
    if (!isOpen || q === drawn) return;
    drawn = q;
    reading = read(q);
  };
}
