// Keeping the pose editor and the query in step.

import { get } from "../api.js";
import { byId } from "../dom.js";
import { PoseEditor } from "../pose/editor.js";
import { latestWins, paced } from "../tasks.js";
import { addressWith } from "./address.js";
import { drawnPose, poseTerm, withExample } from "./terms.js";

const PACE_MS = 120; // Safari refuses more than ten changes of address a second.

/**
 * `search(address, replace)` shows results, in a new entry of the history or in the current one.
 * Returns the function that is told each query, and whether the editor is open.
 */
export function attachPoseEditor(search) {
  let drawn = null;
  let newEntry = false;

  const follow = paced(PACE_MS, async () => {
    const replace = !newEntry;
    newEntry = false;
    drawn = withExample(byId("q").value, poseTerm(editor.pose));
    await search(addressWith({ q: drawn }), replace);
  });

  const editor = new PoseEditor((continues) => {
    newEntry ||= !continues;
    read(null);
    follow();
  });

  const read = latestWins(async (isLatest, q) => {
    if (q === null) return; // A move has overtaken the answer that was awaited.
    // A query that is refused says so beside the results.
    const pose = drawnPose(q) ?? (q.includes("pose-like:") ? await get("/api/pose", { q }).catch(() => null) : null);
    if (isLatest()) editor.pose = pose?.joints ? pose : null;
  });

  return (q, isOpen) => {
    byId("pose-editor").hidden = !isOpen;
    document.body.classList.toggle("posing", isOpen);
    byId("open-editor").setAttribute("aria-expanded", isOpen);
    if (!isOpen || q === drawn) return;
    drawn = q;
    read(q);
  };
}
