// The panel beside the large picture.

import { searchUrl } from "../api.js";
import { tag } from "../changes.js";
import { byId, el, fill, iconButton } from "../dom.js";
import { counted, folderOf, number, percent } from "../format.js";

const section = (heading, ...content) => el("section", {}, el("h3", {}, heading), ...content);

const link = ({ label, query }, attributes = {}) => el("a", { href: searchUrl(query), ...attributes }, label.toWellFormed());

const listed = (links) => links.length > 0 && links.flatMap((each) => [", ", link(each)]).slice(1);

/** `details` is the API's answer about the picture, and `people` their list. */
export function showDetails({ picture }, { tags: links, rough }, people) {
  const heading = picture.title || picture.headline;
  const frames = picture.stack && link({ label: "Compare the frames of its stack", query: `stack:${picture.stack}` });
  fill(byId("details-caption"), heading && el("p", { class: "title" }, heading), picture.caption && el("p", { class: "caption" }, picture.caption));
  fill(byId("details-people"), rough && el("p", { class: "muted" }, "This is a rough first look. The full analysis is still to come."), people);
  fill(byId("details-why"), picture.why.length > 0 && section("Why it matched", el("ul", {}, picture.why.map((reason) => el("li", {}, reason)))));
  fill(byId("details-keywords"), links.keyword.map((each) => keyword(picture, each)));
  fill(
    byId("details-rest"),
    tags("Names", links.name),
    tags("Objects", links.has),
    section("Details", facts(picture, links), frames || null),
    section(
      counted(picture.files.length, "file") + (picture.offline ? ", offline" : ""),
      picture.files.map((path) => file(path, links.folder)),
    ),
  );
}

function keyword({ id }, each) {
  const remove = iconButton("close", `Remove the keyword ${each.label}`, () => tag({ ids: [id] }, { remove: [each.label] }));
  return el("span", { class: "chip" }, link(each), remove);
}

function tags(heading, links) {
  const chips = links.map((each) => link(each, { class: "chip" }));
  return chips.length > 0 && section(heading, el("div", { class: "tags" }, chips));
}

function file(path, folders) {
  const folder = folders.find(({ label }) => label === folderOf(path));
  return el("p", { class: "path" }, folder && link(folder), path.slice(folder?.label.length).toWellFormed());
}

function facts(picture, links) {
  const { taken, gps } = picture;
  const position = gps?.map((degrees) => degrees.toFixed(5));
  const rows = [
    ["Taken", taken && link({ ...links.taken[0], label: taken.replace("T", " ").replace("..", " to ") })],
    ["Size", picture.width && `${number(picture.width)} × ${number(picture.height)}`],
    ["Camera", listed(links.camera)],
    ["Place", listed(links.place)],
    ["Position", gps && link({ label: position.join(", "), query: `near:${position.join(",")}` })],
    ["Turned", picture.turned && `${picture.turned}° clockwise`],
    ["Text", picture.texts?.map(({ text }) => text).join(" · ")],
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
