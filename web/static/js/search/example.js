// The picture that a query starts from, and the choice of what in it to search by.

import { get, thumbnailUrl, url } from "../api.js";
import { byId, el, fill, icon } from "../dom.js";
import { latestWins } from "../tasks.js";
import { portrait } from "../viewer/people.js";
import { addressWith } from "./address.js";
import { EXAMPLE } from "./terms.js";

const WAYS = [
  { field: "like", title: "Content", sign: "picture" },
  { field: "outfit-like", title: "Outfit", sign: "outfit", suits: ({ outline, prominence }) => outline.length > 0 && prominence },
  { field: "pose-like", title: "Pose", sign: "pose", suits: ({ joints }) => Object.keys(joints).length > 1 },
  { field: "shape-like", title: "Shape", sign: "shape", suits: ({ outline }) => outline.length > 0 },
];

let last = {};

async function describe(name) {
  if (name.startsWith("upload")) {
    const picture = await get(`/api/examples/${name}`);
    return { picture, href: url(`/api/examples/${name}/thumbnail`, { key: picture.key }) };
  }
  const entry = await get(`/api/pictures/${name}`);
  return { picture: entry.picture, href: thumbnailUrl(entry) };
}

export const showExample = latestWins(async (isLatest, query) => {
  const bar = byId("example");
  const [, field, exact, name, number] = EXAMPLE.exec(query) ?? [];
  if (name !== last.name) {
    bar.hidden = true;
    last = { name, example: name && describe(name).catch(() => null) }; // The search itself says what is wrong.
  }
  const example = await last.example;
  if (!example) last = {};
  if (!example || !isLatest()) return;

  const { picture, href } = example;
  const suited = (way) => (way.suits ? picture.people.filter(way.suits) : []);
  const link = (way, person, attributes, ...content) => {
    const mirroring = way.sign === "outfit" ? "" : exact;
    const term = way.suits ? `${way.field}:${mirroring}${name}${person === suited(way)[0] ? "" : `#${person.id}`}` : `like:${name}`;
    return el("a", { href: addressWith({ q: query.replace(EXAMPLE, term) }), ...attributes }, ...content);
  };
  const chosen = (way) => suited(way).find(({ id }) => id === Number(number)) ?? suited(way)[0];
  const current = WAYS.find((way) => way.field === field);
  // A two-colour drawing has a shape, though no person is found in it.
  const offered = WAYS.filter((way) => !way.suits || way === current || chosen(way) || (picture.drawing && way.sign === "shape"));

  const way = (each) =>
    link(each, chosen(each), { class: "button quiet", "aria-current": each === current || null }, icon(each.sign), each.title);
  const person = (each) =>
    link(current, each, { "aria-label": `Person ${each.id}`, "aria-current": each === chosen(current) || null }, portrait(picture, href, each));
  fill(
    bar,
    el("img", { src: href, alt: "The picture that you search with" }),
    el("div", { class: "ways", role: "group", "aria-label": "Search by" }, offered.map(way)),
    !picture.people.length && !picture.drawing && el("span", { class: "muted" }, "No person was found in this picture."),
    suited(current).length > 1 && el("div", { class: "whom" }, suited(current).map(person)),
    field === "pose-like" && chosen(current) && el("a", { class: "edit", href: addressWith({ editor: 1 }) }, "Edit the pose"),
  );
  bar.hidden = false;
});
