// The terms that the page writes itself, for an example picture or a drawn pose, and the user's words beside them.

import { JOINTS } from "../figure.js";

export const EXAMPLE = /(?<=^|\s)(like|outfit-like|pose-like|shape-like):(=?)(\d+|upload-[0-9a-f]+)(?:#(\d+))?(?=\s|$)/;
const DRAWN = /(?<=^|\s)pose-like:(=?)"((?:\w+=[-\d.]+,[-\d.]+(?:,0)? ?)+)"(?=\s|$)/;

/** Without what stands in quotes or closed brackets. */
function outermost(text) {
  const flatter = text.replace(/"[^"]*"|\([^()"]*\)/g, "_");
  return flatter === text ? text : outermost(flatter);
}

const hasAlternatives = (text) => /\sor\s|\|/i.test(outermost(text));

/** The term, if all the rest merely stands beside it, and that rest. */
function taken(query, pattern) {
  const found = pattern.exec(query);
  if (!found || hasAlternatives(query) || /\(|\b(not|without|and)\s+$/i.test(outermost(query.slice(0, found.index)))) return ["", query];
  const rest = [query.slice(0, found.index), query.slice(found.index + found[0].length)].map((side) => side.trim());
  return [found[0], rest.join(" ").trim().replace(/^\(([^()]*)\)$/, "$1")];
}

export const withTerm = (words, term) => `${term && hasAlternatives(words) ? `(${words})` : words} ${term}`.trim();

/** What the search box shows. A drawn pose is a chip instead. */
export const wordsOf = (query) => taken(query, DRAWN)[1];

/** The query for newly typed words, with the pose that the last one had. */
export const withPoseOf = (query, words) => (words.includes("pose-like:") ? words : withTerm(words, taken(query, DRAWN)[0]));

/** A new example or pose takes the place of the last, and the words stay. */
export const withExample = (query, term) => withTerm(taken(wordsOf(query.trim()), EXAMPLE)[1], term);

/** A joint that is off has no confidence, and so keeps its place without counting. */
export function poseTerm({ joints, off, mirror }) {
  const points = Object.entries(joints).map(([name, at]) => `${name}=${at}${off.includes(name) ? ",0" : ""}`);
  return points.length > off.length ? `pose-like:${mirror ? "" : "="}"${points.join(" ")}"` : "";
}

export function drawnPose(query) {
  const [, exact, written] = DRAWN.exec(query) ?? [];
  if (!written) return null;
  const points = written.trim().split(" ").map((each) => each.split(/[=,]/));
  if (!points.every(([name]) => JOINTS.includes(name))) return null;
  const joints = Object.fromEntries(points.map(([name, x, y]) => [name, [Number(x), Number(y)]]));
  return { joints, off: points.filter((each) => each[3]).map(([name]) => name), mirror: !exact };
}
