// The panel beside the large picture.

import { searchUrl } from "../api.js";
import { el } from "../dom.js";
import { counted, number, percent } from "../format.js";
import { correctionControl } from "./correction.js";

const section = (heading, ...content) => el("section", {}, el("h3", {}, heading), ...content);

const joined = (...parts) => parts.flat().filter(Boolean).join(", ");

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
    section("Details", facts(picture)),
    section(
      counted(picture.files.length, "file") + (picture.offline ? ", offline" : ""),
      picture.files.map((path) => el("p", { class: "path" }, path.toWellFormed())),
    ),
  ];
}

function tags(heading, links) {
  const chips = links.map(({ label, query }) => el("a", { class: "chip", href: searchUrl(query) }, label));
  return chips.length > 0 && section(heading, el("div", { class: "tags" }, chips));
}

function facts(picture) {
  const { rating } = picture;
  const rows = [
    ["Taken", picture.taken?.replace("T", " ").replace("..", " to ")],
    ["Size", picture.width && `${number(picture.width)} × ${number(picture.height)}`],
    ["Camera", picture.camera],
    ["Place", joined(picture.city, picture.state, picture.country)],
    ["Position", joined(picture.gps?.map((degrees) => degrees.toFixed(5)))],
    ["Rating", rating < 0 ? "Rejected" : "★".repeat(rating ?? 0)],
    ["Creator", joined(picture.creator)],
    ["Credit", picture.credit],
    ["Copyright", picture.copyright],
    ["Terms of use", picture.usage_terms],
    ...Object.entries(picture.custom),
    ["Skin-like", picture.skin && `${percent(picture.skin.share)} of the picture`],
    ["Id", String(picture.id)],
  ];
  return el("dl", {}, rows.flatMap(([name, value]) => (value ? [el("dt", {}, name), el("dd", {}, value)] : [])));
}
