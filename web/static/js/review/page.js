// The review page: a batch of pictures, judged together or one key each.

import { get, url } from "../api.js";
import { canUndo, change, isUndoKey, onChange, settled, undo } from "../changes.js";
import { byId, el, fill, isShortcut, isTyping } from "../dom.js";
import { number } from "../format.js";
import { emptyState, problem } from "../messages.js";
import { Results } from "../results.js";
import { startShell } from "../shell.js";
import { queue } from "../tasks.js";
import { Viewer } from "../viewer/viewer.js";
import { Card } from "./card.js";
import { task } from "./tasks.js";

const SEEN = 0.7;

// Keys can come faster than answers. Each acts on the page as the one before left it.
const inTurn = queue();
const marked = new Set();
let cards = [];
let source = {};
let viewed = null;

const viewer = new Viewer(["people", "candidates"], {
  onShow: ({ picture }) => (viewed = picture.id),
  onClose: () => history.back(),
  keyAction: (key) => {
    const action = verdictOf(key);
    return action ? () => inTurn(() => judgeViewed(action)) : null;
  },
});

// "Accept" takes only the cards that have been on screen, clear of the bars above and below.
const seenCards = () => cards.filter((card) => card.seen);
const sightings = new IntersectionObserver(
  (changes) => {
    for (const card of cards) card.seen ||= changes.some((each) => each.target === card.node && each.intersectionRatio >= SEEN);
    showButtons();
  },
  { threshold: SEEN, rootMargin: "-64px 0px" },
);

const focused = () => cards.findIndex(({ node }) => node.contains(document.activeElement));

async function view(position) {
  const entries = cards.map(({ entry }) => ({ ...entry }));
  if (!viewer.isOpen) history.pushState({}, "");
  await viewer.open({ total: entries.length, at: (place) => entries[place], source }, position);
}

function mark(card, on) {
  marked[on ? "add" : "delete"](card.id);
  card.show(task.verdict(card.entry, on), on);
  showButtons();
}

function newCard(entry) {
  const onClick = () => {
    card.seen = true;
    mark(card, !marked.has(card.id));
  };
  const card = new Card(entry, task.look(entry), { onClick, onView: () => view(cards.indexOf(card)) });
  mark(card, marked.has(card.id));
  return card;
}

/** The server knows best what is left. A card whose picture is as it was stays. */
async function load(focus = Math.max(focused(), 0)) {
  const results = await Results.open(task.parameters, task.batch).catch((error) => error);
  const failed = results instanceof Error;
  const kept = new Map(cards.map((card) => [JSON.stringify(card.entry), card]));
  cards = failed ? [] : results.pages.get(0).map((entry) => kept.get(JSON.stringify(entry)) ?? newCard(entry));
  source = results.source;
  byId("total").textContent = failed ? "Review" : task.heading(results.total);
  const remark = results.summary?.notes.find(({ kind }) => kind === "remark");
  const done = el("p", {}, remark?.text ?? "Your verdicts count in every search, and no scan changes them.");
  fill(byId("message"), failed ? problem(results, () => load()) : !cards.length && emptyState("check", "Nothing is left to review", done));
  fill(byId("cards"), cards.map(({ node }) => node));
  sightings.disconnect();
  for (const { node } of cards) sightings.observe(node);
  cards[Math.min(focus, cards.length - 1)]?.button.focus();
  showButtons();
  if (!failed && task.parameters.least_sure) showTally();
}

/** How large the category is after the latest answers. */
async function showTally() {
  const { total } = await get("/api/search", { q: new URL(byId("back").href).searchParams.get("q"), limit: 0 });
  byId("tally").textContent = number(total);
}

function showButtons() {
  const chosen = seenCards().filter(({ id }) => marked.has(id)).length;
  byId("undo").disabled = !canUndo();
  byId("accept").hidden = byId("invert").hidden = !cards.length;
  byId("accept").textContent = task.button(chosen, seenCards().length - chosen);
}

async function accept(seen) {
  const { true: chosen = [], false: others = [] } = Object.groupBy(seen, ({ id }) => marked.has(id));
  await change(...task.accept(chosen, others, source));
  scrollTo(0, 0);
  await load(0);
}

/** What a key does to a card. It answers how far to move on: a judged card leaves its place to the next. */
function verdictOf(key) {
  if (key in (task.marks ?? {})) {
    return (card) => {
      card.seen = true;
      mark(card, task.marks[key]);
      return 1;
    };
  }
  const requests = task.key(key);
  return requests && ((card) => change(...requests(card)).then(() => load()).then(() => 0));
}

async function judgeViewed(action) {
  const position = cards.findIndex(({ id }) => id === viewed);
  if (!viewer.isOpen || position < 0) return;
  const next = position + (await action(cards[position]));
  if (!viewer.isOpen) return;
  if (next < cards.length) await view(next);
  else history.back();
}

function move(by) {
  cards[focused() + by]?.button.focus();
}

function keyAction(key) {
  const action = verdictOf(key);
  if (action) return async () => focused() >= 0 && move(await action(cards[focused()]));
  const columns = () => getComputedStyle(byId("cards")).gridTemplateColumns.split(" ").length;
  return {
    v: () => focused() >= 0 && view(focused()),
    arrowleft: () => move(-1),
    arrowright: () => move(1),
    arrowup: () => move(-columns()),
    arrowdown: () => move(columns()),
  }[key];
}

addEventListener("keydown", (event) => {
  if (viewer.isOpen || isTyping(event)) return;
  const action = isUndoKey(event) ? () => undo() : isShortcut(event) && keyAction(event.key.toLowerCase());
  if (!action) return;
  event.preventDefault();
  // A held key must not judge pictures that nobody has seen.
  if (!event.repeat || event.key.startsWith("Arrow")) inTurn(action);
});
addEventListener("popstate", () => {
  if (!viewer.isOpen) return;
  viewer.close();
  inTurn(() => settled().then(() => load(viewer.position)));
});
byId("accept").addEventListener("click", (event) => {
  const seen = seenCards();
  if (event.detail <= 1) inTurn(() => accept(seen)); // A double click must not accept the next screenful too.
});
byId("undo").addEventListener("click", () => inTurn(() => undo()));
byId("invert").addEventListener("click", () => seenCards().forEach((card) => mark(card, !marked.has(card.id))));
onChange(({ undone }) => undone && load());

byId("q").value = task.parameters.q ?? "";
startShell((q) => location.assign(task.parameters.least_sure ? url("/", { q }) : url("/review", { q, check: task.parameters.unchecked })));
inTurn(load);
