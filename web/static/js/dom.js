// Building elements. Text always goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat().filter((child) => child || child === 0);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(node, value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export const el = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS(SVG, tag), attributes, children);

export const fill = (node, ...children) => node.replaceChildren(...present(children));

/** The Content-Security-Policy forbids style attributes, but not this. */
export function setStyle(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
}

export const icon = (name) => svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `#i-${name}` }));

export const button = (attributes, ...children) => el("button", { type: "button", ...attributes }, ...children);

export const iconButton = (name, label, onclick) =>
  button({ class: "icon-button", "aria-label": label, title: label, onclick }, icon(name));

export const isTyping = (event) => event.target.matches("input, select, textarea");

export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

/** Whether a key press is meant for the page itself, and not for a field, a dialog or the browser. */
export const isShortcut = (event) => !isTyping(event) && !hasModifier(event) && !event.target.closest("dialog");
