// A body's joints as a stick figure. Joints are `{name: [x, y]}`; any may be missing.

import { svg } from "./dom.js";

export const { joints: JOINTS, bones: BONES } = JSON.parse(document.body.dataset.skeleton);

/** "left", "right" or "middle", for a joint or for the two that a bone joins. */
export const sideOf = (...names) =>
  ["left", "right"].find((side) => names.every((name) => name.startsWith(side))) ?? "middle";

export const line = ([x1, y1], [x2, y2], attributes = {}) => svg("line", { x1, y1, x2, y2, ...attributes });

/** The bones to a `doubtful` joint get that class. */
export function bones(joints, doubtful = []) {
  return BONES.filter((bone) => bone.every((name) => joints[name])).map((bone) =>
    line(joints[bone[0]], joints[bone[1]], {
      class: `bone ${sideOf(...bone)}${bone.some((name) => doubtful.includes(name)) ? " doubtful" : ""}`,
    }),
  );
}

/** A record's person. A dot is a line of no length, as that keeps its size on screen at any zoom. */
export function skeleton({ joints, inferred }) {
  const dots = Object.entries(joints).flatMap(([name, at]) => [
    line(at, at, { class: "joint" }),
    inferred.includes(name) && line(at, at, { class: "inferred" }),
  ]);
  return [...bones(joints, inferred), ...dots.filter(Boolean)];
}

export const polygons = (rings, attributes = {}) =>
  svg("path", { d: rings.map((points) => `M${points.join(" ")}Z`).join(""), ...attributes });

export const boxShape = ([x, y, width, height]) => svg("rect", { x, y, width, height });

/** A drawing in the pixels of the full-size picture, to lay over it. */
export const drawing = ({ width, height }, layer, shapes) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, svg("g", { "data-layer": layer }, shapes));
