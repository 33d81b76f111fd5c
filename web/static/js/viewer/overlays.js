// The layers that can lie over the large picture.

import { get } from "../api.js";
import { el, svg } from "../dom.js";
import { boxShape, drawing, line, polygons, skeleton } from "../figure.js";
import { percent, spaced } from "../format.js";

// A layer is made of marks: `{shapes, person, label: {at, text}}`, the last two where they apply.

function limb({ from: [x, y], to: [toX, toY], width }) {
  const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  const rectangle = boxShape([x, y - width / 2, Math.hypot(toX - x, toY - y), width]);
  rectangle.setAttribute("transform", `rotate(${degrees} ${x} ${y})`);
  return rectangle;
}

const boxes = (name, text) => (picture) =>
  (picture[name] ?? []).map((found) => ({
    person: found.id ?? found.person,
    shapes: [boxShape(found.box), ...Object.values(found.points ?? {}).map((at) => line(at, at, { class: "point" }))],
    label: text && { at: found.box, text: text(found) },
  }));

const ofEachPerson = (draw) => (picture) =>
  picture.people.map((person) => ({ person: person.id, shapes: draw(person) })).filter(({ shapes }) => shapes.length);

function part({ person, label, polygons: rings }, picture) {
  const [, , ...size] = picture.people[person - 1].box;
  const room = Math.max(...size) / picture.width;
  return { person, part: label, shapes: [polygons(rings)], label: { at: centroid(rings[0]), text: spaced(label), room } };
}

function centroid(points) {
  let [area, x, y] = [0, 0, 0];
  for (let at = 0; at < points.length; at += 2) {
    const [x1, y1, x2, y2] = [0, 1, 2, 3].map((step) => points[(at + step) % points.length]);
    const cross = x1 * y2 - x2 * y1;
    [area, x, y] = [area + cross, x + (x1 + x2) * cross, y + (y1 + y2) * cross];
  }
  return area ? [x / (3 * area), y / (3 * area)] : points;
}

const patch = ({ person, polygons: rings }) => ({ person, shapes: [polygons(rings)] });

/** `stored` draws from the record. `computed` names what the server adds on request, for a picture that `has` it. */
const LAYERS = [
  { name: "people", title: "People", stored: boxes("people", ({ id }) => String(id)) },
  { name: "candidates", title: "Doubtful", stored: boxes("candidates", ({ score }) => `? ${percent(score)}`) },
  { name: "faces", title: "Faces", stored: boxes("faces") },
  { name: "texts", title: "Text", stored: boxes("texts", ({ text }) => text) },
  { name: "objects", title: "Objects", stored: boxes("objects", ({ name }) => name) },
  { name: "skeleton", title: "Skeleton", stored: ofEachPerson(skeleton) },
  { name: "limbs", title: "Limbs", stored: ofEachPerson(({ segments }) => Object.values(segments).map(limb)) },
  {
    name: "outline",
    title: "Outline",
    stored: ofEachPerson(({ outline }) => outline.map((ring) => polygons([ring]))),
    computed: { layer: "parts", mark: part, has: ({ people }) => people.some(({ parts }) => parts.length) },
  },
  {
    name: "skin",
    title: "Bare skin",
    computed: { layer: "skin", mark: patch, has: ({ people }) => people.some(({ skin_share }) => skin_share > 0) },
  },
  { name: "skin-like", title: "Skin-like", computed: { layer: "skin-like", mark: patch, has: ({ skin }) => skin?.share > 0 } },
];

function elements(picture, name, marks) {
  const about = ({ person, part }) => ({ "data-person": person, "data-part": part });
  const tag = ({ label: { at: [x, y], text, room = 1 }, ...mark }) => {
    const style = { left: `${(100 * x) / picture.width}%`, "--top": `${(100 * y) / picture.height}%`, "--room": `${100 * room}cqw` };
    return el("span", { class: "overlay-label", "data-layer": name, ...about(mark), style }, text);
  };
  const groups = marks.map((mark) => svg("g", about(mark), mark.shapes));
  return [drawing(picture, name, groups), ...marks.filter(({ label }) => label).map(tag)];
}

/** The layers for which this picture has something to draw: `{name, title, node}`, and `complete()` if the server has more. */
export function overlays(picture) {
  return LAYERS.flatMap(({ name, title, stored, computed }) => {
    const marks = stored?.(picture) ?? [];
    const hasMore = computed?.has(picture);
    if (!marks.length && !hasMore) return [];
    const node = el("div", { class: `layer ${name}-layer` }, marks.length > 0 && elements(picture, name, marks));
    const complete = async () => {
      const { regions } = await get(`/api/pictures/${picture.id}/overlay`, { layer: computed.layer });
      const known = regions.filter(({ person }) => person <= picture.people.length); // A scan may have found more since.
      node.append(...elements(picture, name, known.map((region) => computed.mark(region, picture))));
    };
    return [{ name, title, node, complete: hasMore && complete }];
  });
}
