// A figure whose joints are dragged, or moved with the arrow keys, and switched on and off.

import { button, byId, fill, hasModifier, setStyle, svg } from "../dom.js";
import { JOINTS, bones, sideOf } from "../figure.js";
import { spaced } from "../format.js";
import { onBoard, placed } from "./placing.js";
import { PRESETS } from "./presets.js";

const REACH_PIXELS = 32;
const TAP_PIXELS = 5;
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const GROUPS = { Head: /head|neck/, Arms: /elbow|wrist/, Legs: /knee|ankle/ };

export const miniature = (joints, off) =>
  svg("svg", { class: "figure", viewBox: "0 0 100 100", "aria-hidden": true }, stickFigure(joints, off));

function stickFigure(joints, off = []) {
  const { head_top: top, neck } = joints;
  const [cx, cy] = [0, 1].map((axis) => 0.65 * top[axis] + 0.35 * neck[axis]);
  const r = 0.45 * Math.hypot(top[0] - neck[0], top[1] - neck[1]);
  const trunk = ["left_shoulder", "neck", "right_shoulder", "right_hip", "left_hip"].map((name) => joints[name]);
  return [
    svg("polygon", { class: "flesh", points: trunk.join(" ") }),
    svg("circle", { class: "flesh", cx, cy, r }),
    ...bones(joints, off),
  ];
}

export class PoseEditor {
  #board = byId("pose-board");
  #handles = new Map(JOINTS.map((name) => [name, this.#handle(name)]));
  #groups = Object.entries(GROUPS).map(([title, names]) => this.#group(title, JOINTS.filter((name) => names.test(name))));
  #joints = { ...PRESETS.Standing };
  #off = new Set();
  #onChange;
  #gesture = null;

  /** `onChange(continues)` hears of every change, and whether it goes on with the move before. */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#board.append(...this.#handles.values());
    this.#board.addEventListener("pointerdown", (event) => this.#grab(event));
    byId("pose-mirror").addEventListener("change", () => this.#changed());
    fill(byId("pose-groups"), this.#groups.map(({ node }) => node));
    fill(byId("pose-presets"), Object.entries(PRESETS).map(([title, joints]) => this.#preset(title, joints)));
    this.#draw();
  }

  /** All the joints, the names of those that are off, and whether the mirror image will do. */
  get pose() {
    return { joints: this.#joints, off: [...this.#off], mirror: byId("pose-mirror").checked };
  }

  /** With null, it starts afresh. */
  set pose(given) {
    const { joints, off = [], mirror } = given ?? { joints: PRESETS.Standing, mirror: true };
    this.#joints = placed(joints);
    this.#off = new Set(JOINTS.filter((name) => !joints[name] || off.includes(name)));
    this.#gesture = null;
    byId("pose-mirror").checked = mirror;
    this.#draw();
  }

  #handle(name) {
    const onkeydown = (event) => {
      const step = STEPS[event.key];
      if (!step || hasModifier(event)) return;
      event.preventDefault();
      this.#move(name, this.#joints[name].map((value, axis) => value + step[axis] * (event.shiftKey ? 1 : 4)), name);
    };
    const label = { "aria-label": spaced(name), "aria-describedby": "pose-hint" };
    return button({ class: `handle ${sideOf(name)}`, ...label, onkeydown, onclick: () => this.#toggle([name]) });
  }

  #group(title, names) {
    return { names, node: button({ class: "chip", onclick: () => this.#toggle(names) }, title) };
  }

  #preset(title, joints) {
    const onclick = () => {
      this.#joints = { ...joints };
      this.#off.clear();
      this.#changed();
    };
    return button({ "aria-label": title, title, onclick }, miniature(joints));
  }

  /** The board takes the pointer, not the handles: a finger covers several, and means the nearest. */
  #grab(down) {
    const { left, top, width } = this.#board.getBoundingClientRect();
    const pixels = width / 100;
    const distance = (name) =>
      Math.hypot(left + this.#joints[name][0] * pixels - down.clientX, top + this.#joints[name][1] * pixels - down.clientY);
    const [name] = JOINTS.toSorted((a, b) => distance(a) - distance(b));
    if (down.button || !down.isPrimary || distance(name) > REACH_PIXELS) return;
    down.preventDefault();
    this.#board.setPointerCapture(down.pointerId);
    this.#handles.get(name).focus({ preventScroll: true });

    const [x, y] = this.#joints[name];
    const held = new AbortController();
    const listen = (kind, listener) =>
      this.#board.addEventListener(kind, (event) => event.pointerId === down.pointerId && listener(event), { signal: held.signal });
    let dragged = false;
    listen("pointermove", ({ clientX, clientY }) => {
      const [across, below] = [clientX - down.clientX, clientY - down.clientY];
      dragged ||= Math.hypot(across, below) > TAP_PIXELS;
      if (dragged) this.#move(name, [x + across / pixels, y + below / pixels], held);
    });
    listen("pointerup", () => dragged || this.#toggle([name]));
    listen("lostpointercapture", () => held.abort());
  }

  #move(name, point, gesture) {
    const at = onBoard(point);
    if (String(at) === String(this.#joints[name])) return;
    this.#joints[name] = at;
    this.#off.delete(name);
    this.#changed(gesture);
  }

  #toggle(names) {
    const anyOn = names.some((name) => !this.#off.has(name));
    for (const name of names) this.#off[anyOn ? "add" : "delete"](name);
    this.#changed();
  }

  #changed(gesture = null) {
    const continues = gesture !== null && gesture === this.#gesture;
    this.#gesture = gesture;
    this.#draw();
    this.#onChange(continues);
  }

  #draw() {
    fill(this.#board.firstElementChild, stickFigure(this.#joints, [...this.#off]));
    for (const [name, handle] of this.#handles) {
      setStyle(handle, { left: `${this.#joints[name][0]}%`, top: `${this.#joints[name][1]}%` });
      handle.setAttribute("aria-pressed", !this.#off.has(name));
    }
    for (const { names, node } of this.#groups) node.setAttribute("aria-pressed", names.some((name) => !this.#off.has(name)));
  }
}
