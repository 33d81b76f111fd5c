// The review page: a batch of unsure pictures, judged together or one key each.

import { correct, url } from "../api.js";
import { byId, el, fill, isShortcut } from "../dom.js";
import { counted, number } from "../format.js";
import { emptyState, problem } from "../messages.js";
import { Results } from "../results.js";
import { startShell } from "../shell.js";
import { queue } from "../tasks.js";
import { Viewer } from "../viewer/viewer.js";
import { Card } from "./card.js";

const BATCH = 24;
const SEEN = 0.7;
const { q: query = "", loose = "" } = Object.fromEntries(new URLSearchParams(location.search));

// Keys can come faster than answers. Each acts on the page as the one before left it.
const inTurn = queue();
const undoable = [];
let cards = [];
let remaining = 0;

const viewer = new Viewer(["people", "candidates"], {
  onCorrect: (position, previous) => undoable.push({ previous, cards, remaining, focus: position }),
  onClose: () => {
    const { position } = viewer;
    viewer.close();
    inTurn(() => dismiss(cards.filter(({ entry }) => entry.picture.corrected), position));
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

function view(card) {
  const entries = cards.map(({ entry }) => entry);
  viewer.open({ total: entries.length, at: (position) => entries[position] }, cards.indexOf(card));
}

function newCard(entry) {
  const onMark = () => {
    card.seen = true;
    card.mark(!card.marked);
    showButtons();
  };
  const card = new Card(entry, { onMark, onView: () => view(card) });
  return card;
}

async function loadBatch() {
  try {
    const results = await Results.open({ q: query, loose, unsure: 1 }, BATCH);
    cards = results.pages.get(0).map(newCard);
    remaining = results.total;
    scrollTo(0, 0);
    show(0);
  } catch (error) {
    fill(byId("cards"));
    showButtons();
    byId("total").textContent = "Review";
    fill(byId("message"), problem(error, loadBatch));
  }
}

function show(focus) {
  byId("total").textContent = counted(remaining, "unsure picture") + (query && ` within “${query}”`);
  const done = el("p", {}, "Your verdicts count in every search, and no scan changes them.");
  fill(byId("message"), !cards.length && emptyState("check", "Nothing is left to review", done));
  fill(byId("cards"), cards.map(({ node }) => node));
  sightings.disconnect();
  for (const { node } of cards) sightings.observe(node);
  cards[Math.min(focus, cards.length - 1)]?.button.focus();
  showButtons();
}

function showButtons() {
  const marked = cards.filter((card) => card.marked).length;
  const unmarked = seenCards().length - marked;
  byId("undo").disabled = !undoable.length;
  byId("accept").hidden = byId("invert").hidden = !cards.length;
  byId("accept").textContent = `Accept ${number(marked)} with people, ${number(unmarked)} without`;
}

async function dismiss(judged, focus) {
  cards = cards.filter((card) => !judged.includes(card));
  remaining -= judged.length;
  if (cards.length) show(focus);
  else await loadBatch();
}

async function judge(judged, countOf) {
  if (!judged.length) return;
  const focus = cards.indexOf(judged[0]);
  const previous = await correct(judged.map((card) => ({ id: card.entry.picture.id, count: countOf(card) })));
  undoable.push({ previous, cards, remaining, focus });
  if (judged.length > 1) scrollTo(0, 0);
  await dismiss(judged, focus);
}

async function undo() {
  const step = undoable.at(-1);
  if (!step) return;
  await correct(step.previous);
  undoable.pop();
  ({ cards, remaining } = step);
  for (const { entry } of cards) entry.picture.corrected &&= !step.previous.some(({ id }) => id === entry.picture.id);
  show(step.focus);
}

function move(by) {
  cards[focused() + by]?.button.focus();
}

function keyAction(key) {
  const count = { p: 1, n: 0 }[key] ?? (/^\d$/.test(key) ? Number(key) : null);
  if (count !== null) return () => focused() >= 0 && judge([cards[focused()]], () => count);
  const columns = () => getComputedStyle(byId("cards")).gridTemplateColumns.split(" ").length;
  return {
    u: undo,
    v: () => focused() >= 0 && view(cards[focused()]),
    arrowleft: () => move(-1),
    arrowright: () => move(1),
    arrowup: () => move(-columns()),
    arrowdown: () => move(columns()),
  }[key];
}

addEventListener("keydown", (event) => {
  const action = isShortcut(event) && !viewer.isOpen && keyAction(event.key.toLowerCase());
  if (!action) return;
  event.preventDefault();
  // A held key must not judge pictures that nobody has seen.
  if (!event.repeat || event.key.startsWith("Arrow")) inTurn(action);
});
byId("accept").addEventListener("click", (event) => {
  if (event.detail > 1) return; // A double click must not accept the next screenful too.
  const counts = new Map(seenCards().map((card) => [card, Number(card.marked)]));
  inTurn(() => judge(cards.filter((card) => counts.has(card)), (card) => counts.get(card)));
});
byId("undo").addEventListener("click", () => inTurn(undo));
byId("invert").addEventListener("click", () => {
  for (const card of seenCards()) card.mark(!card.marked);
  showButtons();
});

startShell((q) => location.assign(url("/review", { q })));
inTurn(loadBatch);
