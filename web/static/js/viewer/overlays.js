// A record's findings as shapes, in the pixels of the full-size picture.

import { el, svg } from "../dom.js";
import { percent } from "../format.js";

const BONES = [
  ["head_top", "neck"],
  ["left_hip", "right_hip"],
  ...["left", "right"].flatMap((side) =>
    [
      ["shoulder", "elbow"],
      ["elbow", "wrist"],
      ["shoulder", "hip"],
      ["hip", "knee"],
      ["knee", "ankle"],
    ]
      .map((bone) => bone.map((joint) => `${side}_${joint}`))
      .concat([["neck", `${side}_shoulder`]]),
  ),
];

export const boxShape = ([x, y, width, height]) => svg("rect", { x, y, width, height });

const line = ([x1, y1], [x2, y2], attributes = {}) => svg("line", { x1, y1, x2, y2, ...attributes });

function skeleton({ joints }) {
  const bones = BONES.filter((bone) => bone.every((joint) => joints[joint]));
  return [
    ...bones.map(([from, to]) => line(joints[from], joints[to])),
    ...Object.values(joints).map((joint) => line(joint, joint, { class: "joint" })),
  ];
}

function limb({ from: [x, y], to: [toX, toY], width }) {
  const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  const rectangle = boxShape([x, y - width / 2, Math.hypot(toX - x, toY - y), width]);
  rectangle.setAttribute("transform", `rotate(${degrees} ${x} ${y})`);
  return rectangle;
}

const boxLayer = (name, title, text) => ({
  name,
  title,
  shapes: (picture) => picture[name].map(({ box }) => boxShape(box)),
  labels: (picture) => picture[name].map((found) => ({ at: found.box, text: text(found) })),
});

const LAYERS = [
  boxLayer("people", "People", ({ id }) => String(id)),
  boxLayer("candidates", "Doubtful", ({ score }) => `? ${percent(score)}`),
  boxLayer("objects", "Objects", ({ name }) => name),
  { name: "skeleton", title: "Skeleton", shapes: ({ people }) => people.flatMap(skeleton) },
  {
    name: "limbs",
    title: "Limbs",
    shapes: ({ people }) => people.flatMap(({ segments }) => Object.values(segments).map(limb)),
  },
  {
    name: "outline",
    title: "Outline",
    shapes: ({ people }) =>
      people.flatMap(({ outline }) => outline.map((points) => svg("polygon", { points: points.join(" ") }))),
    labels: ({ people }) =>
      people
        .filter(({ outline, parts }) => outline.length && parts.length)
        .map(({ box: [x, y, , height], parts }) => ({ at: [x, y + height], text: parts.join(", ").replaceAll("_", " ") })),
  },
];

/** The layers for which this picture has something to draw: `{name, title, nodes}`. */
export function overlays(picture) {
  return LAYERS.flatMap(({ name, title, shapes, labels }) => {
    const drawn = shapes(picture);
    if (!drawn.length) return [];
    const viewBox = `0 0 ${picture.width} ${picture.height}`;
    const drawing = svg("svg", { viewBox, "aria-hidden": true }, svg("g", { "data-layer": name }, drawn));
    const tags = (labels?.(picture) ?? []).map(({ at: [x, y], text }) => {
      const style = { left: `${(100 * x) / picture.width}%`, top: `${(100 * y) / picture.height}%` };
      return el("span", { class: "overlay-label", "data-layer": name, style }, text);
    });
    return [{ name, title, nodes: [drawing, ...tags] }];
  });
}
