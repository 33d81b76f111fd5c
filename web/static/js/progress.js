// One poll of the scan's progress, shared by all who listen.

import { get } from "./api.js";
import { counted, duration, number } from "./format.js";

const SCANNING_MS = 1500;
const IDLE_MS = 4000;
const listeners = [];
let timer;

/** Calls `listener({scan, last, revision})` every few seconds while the page is in view. */
export function watchProgress(listener) {
  if (listeners.push(listener) === 1) pollProgress();
}

const PHASES = {
  reading: ["Reading names and metadata", "file"],
  preparing: ["Preparing the networks"],
  glancing: ["Taking a first look", "picture"],
  analysing: ["Analysing pictures", "picture"],
  watching: ["Watching for changes"],
  forgetting: ["Forgetting pictures"],
};

/** A scan's phase in words, and what is known of how far it has come. */
export function describeScan(scan) {
  const [heading, noun] = PHASES[scan.phase];
  const facts = [
    noun && (scan.total ? `${number(scan.done)} of ${counted(scan.total, noun)}` : counted(scan.done, noun)),
    scan.seconds_left && `about ${duration(scan.seconds_left)} left`,
  ];
  return { heading, facts: facts.filter(Boolean) };
}

export function showProgress(bar, scan) {
  if (scan.total) bar.value = scan.done / scan.total;
  else bar.removeAttribute("value");
}

/** Polls now, and from then on. */
export async function pollProgress() {
  // A poll that fails is not worth a message: the next thing the user does will say what is wrong.
  const progress = document.hidden ? null : await get("/api/progress").catch(() => null);
  clearTimeout(timer);
  timer = setTimeout(pollProgress, progress?.scan ? SCANNING_MS : IDLE_MS);
  if (progress) for (const listener of listeners) listener(progress);
}
