// The search page: whatever the address says, it shows.

import { url } from "../api.js";
import { byId, hasModifier, isShortcut } from "../dom.js";
import { attachGridControls } from "../grid/controls.js";
import { Grid } from "../grid/grid.js";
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
import { attachSelectionActions, showSelectionBar } from "./selection-bar.js";
import { Selection } from "./selection.js";
import { showFailure, showSummary } from "./summary.js";

const REMEMBER_MS = 150;
const DRAG_PAUSE_MS = 400;
const LAYERS = { pose: "skeleton", shape: "outline" };

let results = null;
let shownSearch = null;

const selection = new Selection(() => {
  grid.showSelection();
  showSelectionBar(selection, results);
});

const grid = new Grid(byId("grid"), {
  href: (entry) => addressWith({ picture: entry.picture.id }),
  layer: () => LAYERS[/\b(pose|shape)-like:/.exec(results.summary.explanation)?.[1]],
  isSelected: (id) => selection.has(id),
  onScroll: showLandmark,
  onError: (error) => (error.details?.outdated ? (byId("refresh").hidden = false) : toast(error.message)),
});

const viewer = new Viewer(["people"], {
  onShow: (entry) => remember({ position: viewer.position }, addressWith({ picture: entry.picture.id })),
  onClose: () => (history.state?.fromGrid ? history.back() : go(addressWith({}))),
  onCorrect: (position) => grid.redraw(position),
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
    const outcome = await Results.open(search).catch((error) => error);
    if (!isLatest()) return;
    shownSearch = url("/", search);
    showOutcome(outcome, posing);
  }
  await showPicture(picture);
});

function showQuery({ q, sort, loose }) {
  byId("q").value = q;
  byId("sort").value = sort || "best";
  byId("examples").hidden = Boolean(q);
  showExample(q);
  byId("save-search").hidden = !q;
  byId("review-link").href = url("/review", { q, loose });
  openSidebar(false);
}

function showOutcome(outcome, posing) {
  results = outcome instanceof Results ? outcome : null;
  if (results) showSummary(results.summary);
  else showFailure(outcome, refresh);
  document.title = [results?.summary.parts.map(({ label }) => label).join(" "), "People Indexer"].filter(Boolean).join(" – ");
  byId("main").setAttribute("aria-busy", false);
  byId("refresh").hidden = true;
  byId("begin-selection").disabled = !results?.total;
  selection.moveTo(results);
  grid.show(results, history.state?.place);
  showFacets(results, posing && DRAG_PAUSE_MS);
  if (results && !posing) showLibrary();
}

async function showPicture(id) {
  if (id) {
    const remembered = history.state?.position;
    if (results && remembered < results.total) await results.at(remembered ?? 0);
    const position = results?.find(id) ?? null;
    await (position === null ? viewer.openAlone(id) : viewer.open(results, position));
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
    const { picture } = await results.at(position);
    go(addressWith({ picture: picture.id }), { fromGrid: true, position, place: grid.place() });
  },
  pick: (position, extend) => selection.pick(position, extend),
  selecting: () => selection.isActive,
  total: () => results.total,
});
attachSelectionActions(selection, { results: () => results, refresh });

const clicks = {
  refresh,
  "save-search": saveSearch,
  "open-editor": () => openEditor(!readAddress().editor),
  "close-editor": () => openEditor(false),
  "open-sidebar": () => openSidebar(true),
  "close-sidebar": () => openSidebar(false),
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
byId("sort").addEventListener("change", ({ target }) => go(addressWith({ sort: target.value })));

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  if (link?.pathname === "/" && !event.defaultPrevented && !hasModifier(event) && !event.shiftKey) {
    event.preventDefault();
    go(link.href, "stay" in link.dataset ? { place: grid.place() } : {});
  } else if (event.target.isConnected && !event.target.closest("#sidebar, #open-sidebar, dialog")) openSidebar(false);
});

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  if (event.target.closest("#pose-editor")) openEditor(false);
  else if (isShortcut(event)) openSidebar(false);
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
  (q) => go(addressWith({ q, loose: "" })),
  (example) => go(url("/", { q: readAddress().editor ? example.pose_like : example.like })),
);
render();

// A scan's pictures flow in while the screen has room for them. After that, nothing moves unasked.
watchProgress(({ revision }) => {
  if (!results || isBusy() || revision === results.summary.revision || viewer.isOpen || selection.isOfAll) return;
  const hasRoom = byId("grid").getBoundingClientRect().bottom < innerHeight && scrollY === 0;
  if (hasRoom && !byId("grid").contains(document.activeElement)) refresh();
  else byId("refresh").hidden = false;
});
