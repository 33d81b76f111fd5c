// The covers of anonymised copies, one picture at a time, before they are exported.

import { get, previewUrl } from "../api.js";
import { change } from "../changes.js";
import { byId, fill, svg } from "../dom.js";
import { counted, fileName, number } from "../format.js";

const LEAST_DRAG = 6;

export function showCovers(snapshot, total, cover) {
  const dialog = byId("covers-dialog");
  const error = dialog.querySelector(".error");
  let place = 0;

  async function show(wanted) {
    place = wanted;
    byId("covers-back").disabled = place === 0;
    byId("covers-on").disabled = place === total - 1;
    const where = `${number(place + 1)} of ${number(total)}`;
    byId("covers-place").textContent = `${where}: searching for heads…`;
    error.textContent = "";
    fill(byId("covers-stage"));
    try {
      const { pictures: [picture], keys: [key] } = await get("/api/search", { snapshot, offset: wanted, limit: 1 });
      const marks = await get(`/api/pictures/${picture.id}/covers`, { snapshot, cover: cover ?? "heads" });
      if (place !== wanted) return;
      error.textContent = marks.held_back ? `Held back: ${marks.held_back}.` : "";
      edit({ picture, key }, marks, `${where}, ${fileName(picture.path)}`, error);
    } catch (failure) {
      if (place === wanted) error.textContent = failure.message;
    }
  }

  byId("covers-back").onclick = () => show(place - 1);
  byId("covers-on").onclick = () => show(place + 1);
  dialog.onkeydown = ({ key }) => byId({ ArrowLeft: "covers-back", ArrowRight: "covers-on" }[key])?.click();
  show(0);
}

let saving = Promise.resolve();

/** Resolves when the marks made so far are stored, and fails if the last could not be. */
export const coversSaved = () => saving;

function edit(entry, { covers, added, lifted }, label, error) {
  const { id, width, height } = entry.picture;
  const layer = svg("g");
  const stage = svg("svg", { viewBox: `0 0 ${width} ${height}` }, svg("image", { href: previewUrl(entry, "large"), width, height }), layer);
  const found = [...covers, ...lifted];
  const off = new Set(lifted);
  const own = new Set(added);

  function draw(focused) {
    const boxes = [...new Set([...found, ...own])].sort((a, b) => b[2] * b[3] - a[2] * a[3]); // Small ones stay in reach.
    const nodes = boxes.map((box, place) => {
      const flip = () => {
        if (off.delete(box)) {
          if (lifted.includes(box)) own.add(box); // The search need not find it again.
        } else {
          own.delete(box);
          if (found.includes(box)) off.add(box);
        }
        save(box);
      };
      const onkeydown = (event) => [" ", "Enter"].includes(event.key) && (event.preventDefault(), flip());
      const state = { role: "switch", tabindex: 0, "aria-label": `Cover ${place + 1}`, "aria-checked": !off.has(box) };
      return rectangle(box, off.has(box) ? "lifted" : "", { ...state, onclick: flip, onkeydown });
    });
    fill(layer, nodes);
    nodes[boxes.indexOf(focused)]?.focus();
    byId("covers-place").textContent = `${label}: ${counted(boxes.length - off.size, "cover")}`;
  }

  function save(focused) {
    draw(focused);
    const marks = { added: [...own], lifted: [...off] };
    saving = change(["POST", `/api/pictures/${id}/covers`, marks]);
    saving.catch((failure) => (error.textContent = failure.message));
  }

  stage.onpointerdown = (down) => {
    const at = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(stage.getScreenCTM().inverse());
    const from = at(down);
    let box = null;
    stage.onpointermove = (event) => {
      if (!event.buttons || (!box && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < LEAST_DRAG)) return;
      stage.setPointerCapture(event.pointerId); // From here on it is no click on a cover.
      const to = at(event);
      const [left, right] = [from.x, to.x].map((x) => Math.min(Math.max(x, 0), width)).sort((a, b) => a - b);
      const [top, bottom] = [from.y, to.y].map((y) => Math.min(Math.max(y, 0), height)).sort((a, b) => a - b);
      box = [left, top, right - left, bottom - top];
      layer.querySelector(".drawn")?.remove();
      layer.append(rectangle(box, "drawn"));
    };
    stage.onpointerup = () => {
      stage.onpointermove = stage.onpointerup = null;
      if (!box) return;
      if (Math.min(box[2], box[3]) >= 1) own.add(box);
      save();
    };
  };

  fill(byId("covers-stage"), stage);
  draw();
}

const rectangle = ([x, y, width, height], kind, attributes) => svg("rect", { class: `cover ${kind}`, x, y, width, height, ...attributes });
