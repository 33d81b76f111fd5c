// The search page: whatever the address says, it shows.

import { url } from "../api.js";
import { isUndoKey, onChange, RATING_KEYS, tag, undo } from "../changes.js";
import { byId, hasModifier, isShortcut, isTyping } from "../dom.js";
import { attachGridControls } from "../grid/controls.js";
import { Grid } from "../grid/grid.js";
import { Scrubber } from "../grid/scrubber.js";
import { toast } from "../messages.js";
import { watchProgress } from "../progress.js";
import { Results } from "../results.js";
import { startShell } from "../shell.js";
import { latestWins } from "../tasks.js";
import { Viewer } from "../viewer/viewer.js";
import { addressWith, readAddress, remember, withEditor } from "./address.js";
import { showExample } from "./example.js";
import { showFacets } from "./facets.js";
import { showLandmark } from "./landmark.js";
import { saveSearch, showLibrary } from "./library.js";
import { attachPoseEditor } from "./posing.js";
import { askTags, attachSelectionActions, showSelectionBar } from "./selection-bar.js";
import { Selection } from "./selection.js";
import { showFailure, showSummary } from "./summary.js";
import { withExample, withPoseOf, wordsOf } from "./terms.js";

const REMEMBER_MS = 150;
const FACET_PAUSE_MS = 400;
const LAYERS = { pose: "skeleton", shape: "outline" };

let results = null;
let shownSearch = null;
let shownRevision = null;

const selection = new Selection(() => {
  grid.showSelection();
  showSelectionBar(selection, results);
});

const scrubber = new Scrubber((position) => grid.jump(position));

const addressOf = ({ picture, stack }) => addressWith(stack ? { q: stack.query, sort: "" } : { picture: picture.id });

const grid = new Grid(byId("grid"), {
  href: addressOf,
  isSelected: (id) => selection.has(id),
  onScroll: (tile) => {
    showLandmark(tile?.entry?.picture);
    scrubber.follow(tile?.position ?? 0);
  },
  onError: (error) => (error.details?.outdated ? (byId("refresh").hidden = false) : toast(error.message)),
});

const viewer = new Viewer(["people"], {
  onShow: (entry) => remember({ position: viewer.position }, addressWith({ picture: entry.picture.id })),
  onClose: () => (history.state?.fromGrid ? history.back() : go(addressWith({}))),
  isSelected: (id) => selection.has(id),
  toggle: (id) => selection.toggle(id),
});

const showEditor = attachPoseEditor((address, replace) => {
  history[replace ? "replaceState" : "pushState"]({}, "", withEditor(address));
  return render({ posing: true });
});

const isBusy = () => byId("main").getAttribute("aria-busy") === "true";

const render = latestWins(async (isLatest, { again = false, posing = false } = {}) => {
  const { search, editor, picture } = readAddress();
  showEditor(search.q, editor);
  if (again || url("/", search) !== shownSearch) {
    if (url("/", search) !== shownSearch) showQuery(search);
    shownSearch = null;
    viewer.close();
    byId("main").setAttribute("aria-busy", true);
    const { view, ...parameters } = search;
    const outcome = await Results.open({ ...parameters, stacks: view !== "all" }).catch((error) => error);
    if (!isLatest()) return;
    shownSearch = url("/", search);
    showOutcome(outcome, posing);
  }
  await showPicture(picture);
});

function showQuery({ q, sort, loose, view }) {
  byId("q").value = wordsOf(q);
  byId("sort").value = sort || "best";
  byId("view").value = view;
  byId("examples").hidden = Boolean(q);
  showExample(q);
  byId("save-search").hidden = !q;
  byId("review-link").href = url("/review", { q, loose });
  byId("check-link").href = url("/review", { q, sort, loose, check: 1 });
  openSidebar(false);
}

function showOutcome(outcome, posing) {
  results = outcome instanceof Results ? outcome : null;
  if (results) showSummary({ ...results.summary, total: results.summary.unfolded });
  else showFailure(outcome, refresh);
  document.title = [results?.summary.parts.map(({ label }) => label).join(" "), "People Indexer"].filter(Boolean).join(" – ");
  byId("main").setAttribute("aria-busy", false);
  byId("refresh").hidden = true;
  byId("begin-selection").disabled = !results?.total;
  selection.moveTo(results);
  shownRevision = results?.summary.revision;
  const { view } = readAddress().search;
  const comparing = results?.summary.parts.some(({ term }) => term.startsWith("stack:"));
  grid.show(results, history.state?.place, {
    layer: LAYERS[/\b(pose|shape)-like:/.exec(results?.summary.explanation)?.[1]] ?? "people",
    crops: view === "people",
    large: comparing || view === "large",
    comparing,
  });
  scrubber.show(posing ? null : results);
  showFacets(results, { pause: posing && FACET_PAUSE_MS });
  if (results && !posing) showLibrary();
}

async function showPicture(id) {
  if (id) {
    const remembered = history.state?.position;
    if (results && remembered < results.total) await results.at(remembered ?? 0);
    const position = (await results?.find(id)) ?? null;
    if (id !== readAddress().picture) return;
    await (position === null ? viewer.openAlone(id, results?.source) : viewer.open(results, position));
  } else if (viewer.isOpen) {
    const { position } = viewer;
    viewer.close();
    if (position !== null) await grid.focus(position);
  }
}

function rememberPlace() {
  if (!isBusy()) remember({ place: grid.place() });
}

function go(to, state = {}, editor = readAddress().editor) {
  rememberPlace();
  const address = withEditor(to, editor);
  const same = address === location.href;
  history[same ? "replaceState" : "pushState"](state, "", address);
  render({ again: same });
}

function refresh() {
  rememberPlace();
  render({ again: true });
}

function reloadGrid(revision) {
  shownRevision = revision;
  return grid.reload().catch(() => (byId("refresh").hidden = false));
}

/** Facets follow a change at once. If it has moved pictures in or out of the results, those can be refreshed. */
async function recount(shown) {
  const total = await showFacets(shown, { pause: FACET_PAUSE_MS, afresh: true });
  if (shown === results && total >= 0 && total !== shown.summary.unfolded) byId("refresh").hidden = false;
}

function openSidebar(open) {
  byId("sidebar").classList.toggle("open", open);
  byId("open-sidebar").setAttribute("aria-expanded", open);
  if (open) byId("close-sidebar").focus();
}

function openEditor(open) {
  go(addressWith({}), { place: grid.place() }, open);
  (open ? byId("pose-board").querySelector("button") : byId("open-editor")).focus({ preventScroll: true });
}

attachGridControls(byId("grid"), grid, {
  open: async (position) => {
    const entry = await results.at(position);
    go(addressOf(entry), entry.stack ? {} : { fromGrid: true, position, place: grid.place() });
  },
  pick: (position, extend) => selection.pick(position, extend),
  selecting: () => selection.isActive,
  total: () => results.total,
});
attachSelectionActions(selection, () => results);

const clicks = {
  refresh,
  "save-search": saveSearch,
  "open-editor": () => openEditor(!readAddress().editor),
  "close-editor": () => openEditor(false),
  "open-sidebar": () => openSidebar(true),
  "close-sidebar": () => openSidebar(false),
  backdrop: () => openSidebar(false),
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
for (const id of ["sort", "view"]) byId(id).addEventListener("change", ({ target }) => go(addressWith({ [id]: target.value })));

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  if (link?.pathname === "/" && !event.defaultPrevented && !hasModifier(event) && !event.shiftKey) {
    event.preventDefault();
    go(link.href, "stay" in link.dataset ? { place: grid.place() } : {});
  }
});

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  if (event.target.closest("#pose-editor")) openEditor(false);
  else if (isShortcut(event)) openSidebar(false);
});

// Keys tag the selection or, where there is none, the tile that has the focus.
addEventListener("keydown", async (event) => {
  const key = event.key.toLowerCase();
  if (event.repeat || viewer.isOpen || isTyping(event) || event.target.closest("dialog")) return;
  if (isUndoKey(event)) return undo();
  const position = grid.positionOf(event.target);
  if (hasModifier(event) || !(key in RATING_KEYS || key === "t") || (!selection.size && position === null)) return;
  event.preventDefault();
  const pictures = selection.size ? { picks: selection.picks } : { ids: [(await results.at(position)).picture.id] };
  if (key === "t") askTags(pictures, selection.size || 1);
  else await tag(pictures, { rating: RATING_KEYS[key] });
});

// Pictures stay in place while they are worked on. Only the set or category that is on screen follows its changes.
onChange(async ({ name, undone, revision }) => {
  if (name || undone) showLibrary();
  if (!results || isBusy()) return;
  if ((name || undone) && !viewer.isOpen && /\b(set|taught):/.test(results.summary.explanation)) return refresh();
  const shown = results;
  await reloadGrid(revision);
  if (shown === results) recount(shown);
});

let timer;
addEventListener("scroll", () => {
  clearTimeout(timer);
  timer = setTimeout(rememberPlace, REMEMBER_MS);
});
addEventListener("popstate", () => {
  clearTimeout(timer);
  render();
});

history.scrollRestoration = "manual";
startShell(
  (words, afresh) => go(addressWith({ q: afresh ? "" : withPoseOf(readAddress().search.q, words), loose: "" })),
  ({ drawing, like, pose_like, shape_like }) => {
    const term = readAddress().editor ? pose_like : drawing ? shape_like : like;
    go(addressWith({ q: withExample(byId("q").value, term), loose: "" }));
  },
);
render();

// A scan's pictures flow in while the screen has room for them. After that, nothing moves unasked: tiles are
// only brought up to date, which also asks the scan to take them next.
watchProgress(async ({ revision }) => {
  if (!results || isBusy() || revision <= shownRevision || viewer.isOpen) return;
  const hasRoom = byId("grid").getBoundingClientRect().bottom < innerHeight && scrollY === 0;
  if (hasRoom && !byId("grid").contains(document.activeElement)) return refresh();
  byId("refresh").hidden = false;
  if (grid.isWaiting) await reloadGrid(revision);
});
