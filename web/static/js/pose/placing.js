// Putting any person's joints on the editor's board.

import { BONES } from "../figure.js";
import { PRESETS } from "./presets.js";

const MARGIN = 3;
const FILLED = 82;
const SMALLEST_DRAWN = 25;
const LINKS = [...BONES, ["neck", "left_shoulder"], ["neck", "right_shoulder"]].flatMap((link) => [link, link.toReversed()]);

export const onBoard = (point) => point.map((value) => Math.round(Math.min(Math.max(value, MARGIN), 100 - MARGIN)));

const mapJoints = (joints, change) => Object.fromEntries(Object.entries(joints).map(([name, at]) => [name, change(at)]));

function extent(joints, names = Object.keys(joints)) {
  const [xs, ys] = [0, 1].map((axis) => names.map((name) => joints[name][axis]));
  const ranges = [xs, ys].map((values) => [Math.min(...values), Math.max(...values)]);
  return { middle: ranges.map(([low, high]) => (low + high) / 2), size: Math.max(...ranges.map(([low, high]) => high - low)) || 1 };
}

/** A missing joint hangs from its neighbour as it does in a standing figure. */
function completed(given) {
  const model = PRESETS.Standing;
  const scale = extent(given).size / extent(model, Object.keys(given)).size;
  const joints = { ...given };
  for (let link; (link = LINKS.find(([from, to]) => joints[from] && !joints[to])); ) {
    const [from, to] = link;
    joints[to] = [0, 1].map((axis) => joints[from][axis] + (model[to][axis] - model[from][axis]) * scale);
  }
  return joints;
}

/** All the joints, on the board. A pose that was drawn on it stays where it is. */
export function placed(given) {
  const points = mapJoints(given, ([x, y]) => [x, y]);
  const joints = completed(points);
  const fits = Object.values(points).every((at) => String(at) === String(onBoard(at)));
  if (fits && extent(points).size >= SMALLEST_DRAWN) return mapJoints(joints, onBoard);
  const { middle, size } = extent(joints);
  return mapJoints(joints, (at) => onBoard(at.map((value, axis) => 50 + ((value - middle[axis]) * FILLED) / size)));
}
