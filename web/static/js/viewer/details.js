// The panel beside the large picture.

import { searchUrl } from "../api.js";
import { el } from "../dom.js";
import { counted, fileName, number, percent } from "../format.js";
import { correctionControl } from "./correction.js";

const section = (heading, ...content) => el("section", {}, el("h3", {}, heading), ...content);

const link = ({ label, query }, attributes = {}) => el("a", { href: searchUrl(query), ...attributes }, label.toWellFormed());

const listed = (links) => links.length > 0 && links.flatMap((each) => [", ", link(each)]).slice(1);

export function detailElements(picture, links, people, saveCount) {
  const { why } = picture;
  const heading = picture.title || picture.headline;
  return [
    (heading || picture.caption) &&
      el(
        "div",
        {},
        heading && el("p", { class: "title" }, heading),
        picture.caption && el("p", { class: "caption" }, picture.caption),
      ),
    section("People", correctionControl(picture, saveCount), people),
    why.length > 0 && section("Why it matched", el("ul", {}, why.map((reason) => el("li", {}, reason)))),
    tags("Keywords", links.keyword),
    tags("Names", links.name),
    tags("Objects", links.has),
    section("Details", facts(picture, links)),
    section(
      counted(picture.files.length, "file") + (picture.offline ? ", offline" : ""),
      picture.files.map((path) => file(path, links.folder)),
    ),
  ];
}

function tags(heading, links) {
  const chips = links.map((each) => link(each, { class: "chip" }));
  return chips.length > 0 && section(heading, el("div", { class: "tags" }, chips));
}

function file(path, folders) {
  const folder = folders.find(({ label }) => label === path.slice(0, path.lastIndexOf("/")));
  return el("p", { class: "path" }, folder && link(folder), "/", fileName(path));
}

function facts(picture, links) {
  const { rating, taken, gps } = picture;
  const position = gps?.map((degrees) => degrees.toFixed(5));
  const rows = [
    ["Taken", taken && link({ ...links.taken[0], label: taken.replace("T", " ").replace("..", " to ") })],
    ["Size", picture.width && `${number(picture.width)} × ${number(picture.height)}`],
    ["Camera", listed(links.camera)],
    ["Place", listed(links.place)],
    ["Position", gps && link({ label: position.join(", "), query: `near:${position.join(",")}` })],
    ["Rating", rating < 0 ? "Rejected" : "★".repeat(rating ?? 0)],
    ["Creator", listed(links.creator)],
    ["Credit", picture.credit],
    ["Copyright", picture.copyright],
    ["Terms of use", picture.usage_terms],
    ...Object.entries(picture.custom),
    ["Skin-like", picture.skin && `${percent(picture.skin.share)} of the picture`],
    ["Id", String(picture.id)],
  ];
  return el("dl", {}, rows.flatMap(([name, value]) => (value ? [el("dt", {}, name), el("dd", {}, value)] : [])));
}
