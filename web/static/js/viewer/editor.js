// Editing a picture's people on the stage, by pointer or keyboard.

import { change } from "../changes.js";
import { button, byId, el, fill, hasModifier, setStyle } from "../dom.js";
import { bones, drawing, JOINTS, sideOf } from "../figure.js";
import { spaced } from "../format.js";
import { queue } from "../tasks.js";

const DRAG_PIXELS = 5;
const KEY_STEP = 0.01; // Of the picture's longer side.
const KEY_REST_MS = 600;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CORNERS = { "top left": [0, 0], "top right": [1, 0], "bottom left": [0, 1], "bottom right": [1, 1] };

const between = ([x1, y1], [x2, y2]) => [Math.min(x1, x2), Math.min(y1, y2), Math.abs(x2 - x1), Math.abs(y2 - y1)];
const cornerOf = ([x, y, across, down], [right, bottom]) => [x + right * across, y + bottom * down];
const distance = (a, b) => Math.hypot(...a.map((value, place) => value - b[place]));
const nearest = (found, box) => found.toSorted((a, b) => distance(a.box, box) - distance(b.box, box))[0];

// A mark is a `person`, a `candidate` or a `draft`: `{kind, label, box, joints, saved, node}`, where `saved` is the
// box that the server knows. A grip on it is "box", or the name of a corner or of a joint.

/** The `box` or `joints` that a mark has once its grip is moved by `[x, y]`. */
function moved({ box, joints }, grip, [x, y]) {
  const shift = (point) => [point[0] + x, point[1] + y];
  if (grip === "box") return { box: [...shift(box), box[2], box[3]] };
  if (grip in joints) return { joints: { ...joints, [grip]: shift(joints[grip]) } };
  const corner = CORNERS[grip];
  return { box: between(cornerOf(box, corner.map((side) => 1 - side)), shift(cornerOf(box, corner))) };
}

export class Editor {
  /** Lies over the picture. */
  node = el("div", { class: "editor" });
  #picture;
  #marks = [];
  #chosen = null;
  #unsaved = null;
  #timer;
  #isDragging = false;
  #inTurn = queue();

  constructor() {
    const clicks = {
      add: () => this.draft(),
      accept: () => this.#accept(),
      remove: () => this.#remove("box"),
      left: () => this.turn(270),
      right: () => this.turn(90),
    };
    for (const [name, action] of Object.entries(clicks)) byId(`edit-${name}`).addEventListener("click", action);
    byId("edit-joint").addEventListener("change", ({ target }) => this.#addJoint(target.value));
    this.node.addEventListener("pointerdown", (event) => this.#drag(event));
    this.node.addEventListener("keydown", (event) => this.#key(event));
    this.node.addEventListener("focusin", ({ target }) => this.#choose(this.#markOf(target)));
    this.node.addEventListener("focusout", () => this.#save());
  }

  /** Whoever was chosen stays so, though an edit may give them another number. */
  show(picture) {
    const isSame = picture.id === this.#picture?.id && picture.turned === this.#picture.turned;
    if (!isSame) this.#save();
    const last = isSame && this.#chosen;
    this.#picture = picture;
    if (isSame && (this.#unsaved || this.#isDragging)) return; // Saving that will bring a newer picture.

    const grip = this.node.contains(document.activeElement) && document.activeElement.dataset.grip;
    this.#chosen = null;
    this.#marks = [
      ...picture.people.map((each) => this.#mark("person", `Person ${each.id}`, each)),
      ...picture.candidates.map((each, place) => this.#mark("candidate", `Doubtful ${place + 1}`, each)),
    ];
    fill(this.node, this.#marks.map(({ node }) => node));
    this.#choose((last && nearest(this.#marks.filter(({ kind }) => kind === "person"), last.box)) || null);
    if (grip) this.#focus(grip);
  }

  /** A box in the middle, to be put in place and accepted. A keyboard cannot draw one. */
  draft() {
    const { width, height } = this.#picture;
    this.#choose(this.#newDraft([0.4 * width, 0.25 * height, 0.2 * width, 0.5 * height]));
    this.#focus("box");
  }

  turn(degrees) {
    this.#save();
    return this.#send(() => ["POST", "turn", { degrees }]);
  }

  #mark(kind, label, { box, joints = {} }) {
    const outline = button({ class: "outline", "data-grip": "box", "aria-label": label }, el("span", {}, label));
    const mark = { kind, box, joints, saved: box, node: el("div", { class: kind }, outline) };
    this.#place(mark);
    return mark;
  }

  #newDraft(box) {
    const mark = this.#mark("draft", "New person", { box });
    this.#marks.push(mark);
    this.node.append(mark.node);
    return mark;
  }

  #markOf(element) {
    return this.#marks.find(({ node }) => node.contains(element)) ?? null;
  }

  #choose(mark) {
    const last = this.#chosen;
    if (last && last !== mark) {
      this.#save();
      last.node.classList.remove("chosen");
      for (const each of last.node.querySelectorAll(".grip, svg")) each.remove();
      if (last.kind === "draft") last.node.remove();
    }
    this.#chosen = mark;
    if (mark && mark !== last) {
      const names = mark.kind === "candidate" ? [] : [...Object.keys(CORNERS), ...Object.keys(mark.joints)];
      mark.node.classList.add("chosen");
      mark.node.append(...names.map(gripElement));
      this.#place(mark);
    }
    const missing = mark?.kind === "person" ? JOINTS.filter((name) => !mark.joints[name]) : [];
    const joint = byId("edit-joint");
    fill(joint, joint.firstElementChild, missing.map((value) => el("option", { value }, spaced(value))));
    Object.assign(joint, { value: "", hidden: !missing.length });
    byId("edit-accept").hidden = !mark || mark.kind === "person";
    byId("edit-remove").hidden = !mark || mark.kind === "candidate";
  }

  #focus(grip) {
    const grips = [...(this.#chosen?.node.querySelectorAll("[data-grip]") ?? [])];
    (grips.find(({ dataset }) => dataset.grip === grip) ?? grips[0] ?? byId("stage")).focus({ preventScroll: true });
  }

  #place(mark) {
    const { width, height } = this.#picture;
    const shares = ([x, y]) => [`${(100 * x) / width}%`, `${(100 * y) / height}%`];
    for (const node of mark.node.querySelectorAll("[data-grip]")) {
      const { grip } = node.dataset;
      const [left, top] = shares(grip === "box" ? mark.box : (mark.joints[grip] ?? cornerOf(mark.box, CORNERS[grip])));
      setStyle(node, { left, top });
    }
    const [across, down] = shares(mark.box.slice(2));
    // The smaller lie above, so that each can be reached.
    const order = Math.round(1000 * (1 - (mark.box[2] * mark.box[3]) / (width * height)));
    setStyle(mark.node.firstChild, { width: across, height: down, "z-index": Math.max(order, 0) });
    mark.node.querySelector("svg")?.remove();
    if (mark === this.#chosen) mark.node.append(drawing(this.#picture, "skeleton", bones(mark.joints)));
  }

  /** A drag moves the chosen person's box or grip. Anywhere else it draws, since the missed stand among the found. */
  #drag(down) {
    if (!down.isPrimary || down.button) return;
    down.preventDefault();
    const frame = this.node.getBoundingClientRect();
    const { width, height } = this.#picture;
    const within = (share) => Math.min(Math.max(share, 0), 1);
    const point = ({ clientX, clientY }) => [
      within((clientX - frame.left) / frame.width) * width,
      within((clientY - frame.top) / frame.height) * height,
    ];
    const [under, start, { grip }] = [this.#markOf(down.target), point(down), down.target.dataset];
    const held = under === this.#chosen && grip && under.kind !== "candidate" && { ...under };
    const ended = new AbortController();
    const on = (name, listener) => addEventListener(name, (event) => event.isPrimary && listener(event), { signal: ended.signal });

    on("pointermove", (event) => {
      if (!this.#isDragging) {
        if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < DRAG_PIXELS) return;
        this.#isDragging = true;
        if (!held) this.#choose(this.#newDraft([...start, 0, 0]));
      }
      const [x, y] = point(event);
      this.#move(held ? moved(held, grip, [x - start[0], y - start[1]]) : { box: between(start, [x, y]) }, grip);
    });
    const end = ({ type }) => {
      const dragged = this.#isDragging;
      this.#isDragging = false;
      ended.abort();
      if (!dragged) this.#choose(under);
      this.#focus(held || !dragged ? grip : "box");
      if (dragged && !held && type === "pointerup") this.#accept();
      else this.#save();
    };
    on("pointerup", end);
    on("pointercancel", end);
  }

  #key(event) {
    const { grip } = event.target.dataset;
    if (hasModifier(event)) return;
    if (ARROWS[event.key]) {
      const step = KEY_STEP * Math.max(this.#picture.width, this.#picture.height) * (event.shiftKey ? 0.2 : 1);
      if (this.#chosen.kind !== "candidate") this.#move(moved(this.#chosen, grip, ARROWS[event.key].map((sign) => sign * step)), grip);
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#save(), KEY_REST_MS);
    } else if (event.key === "Enter") this.#accept();
    else if (event.key === "Delete" || event.key === "Backspace") event.repeat || this.#remove(grip);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** Shows a move of the chosen mark, and keeps it for `#save`. */
  #move({ box, joints }, grip) {
    const mark = this.#chosen;
    Object.assign(mark, box ? { box } : { joints });
    this.#place(mark);
    if (mark.kind !== "person") return;
    const body = this.#unsaved?.body;
    this.#unsaved = { mark, body: box ? { ...body, box } : { ...body, joints: { ...body?.joints, [grip]: joints[grip] } } };
  }

  #save() {
    clearTimeout(this.#timer);
    if (!this.#unsaved) return;
    const { mark, body } = this.#unsaved;
    this.#unsaved = null;
    this.#sendFor(mark, "PATCH", body);
  }

  #accept() {
    const mark = this.#chosen;
    this.#save();
    if (!mark || mark.kind === "person" || mark.accepted) return;
    mark.accepted = true;
    this.#send(() => ["POST", "people", { box: mark.box }]);
  }

  #remove(grip) {
    const mark = this.#chosen;
    this.#save();
    if (mark.kind === "candidate") return;
    if (grip in mark.joints) return this.#sendFor(mark, "PATCH", { joints: { [grip]: null } });
    this.#choose(null);
    this.#focus();
    mark.node.remove();
    if (mark.kind === "person") this.#sendFor(mark, "DELETE");
  }

  #addJoint(name) {
    this.#sendFor(this.#chosen, "PATCH", { joints: { [name]: cornerOf(this.#chosen.box, [0.5, 0.5]) } });
  }

  /** The person's number is looked up last, since an edit that is still on its way may change it. */
  #sendFor(mark, method, body) {
    const { saved } = mark;
    mark.saved = mark.box;
    return this.#send(({ people }) => [method, `people/${nearest(people, saved)?.id ?? 0}`, body]);
  }

  #send(request) {
    const picture = this.#picture;
    return this.#inTurn(async () => {
      const [method, path, body] = request(this.#picture.id === picture.id ? this.#picture : picture);
      byId("stage").setAttribute("aria-busy", true);
      try {
        await change([method, `/api/pictures/${picture.id}/${path}`, body]);
      } catch (error) {
        this.show(this.#picture);
        throw error;
      } finally {
        byId("stage").setAttribute("aria-busy", false);
      }
    });
  }
}

function gripElement(name) {
  const kind = name in CORNERS ? "corner" : sideOf(name);
  const label = name in CORNERS ? `${name} corner` : spaced(name);
  return button({ class: `grip ${kind}`, "data-grip": name, "aria-label": label, title: label });
}
