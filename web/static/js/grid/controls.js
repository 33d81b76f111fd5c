// What clicks and keys do in the grid.

import { hasModifier } from "../dom.js";

/** Actions: `open(position)`, `pick(position, extend)`, `selecting()` and `total()`. */
export function attachGridControls(node, grid, { open, pick, selecting, total }) {
  node.addEventListener("click", (event) => {
    const position = grid.positionOf(event.target);
    const onCheckbox = event.target.closest(".pick");
    if (position === null || (hasModifier(event) && !onCheckbox)) return;
    event.preventDefault();
    const picks = onCheckbox || event.shiftKey || selecting();
    if (picks && !event.target.closest(".peek")) pick(position, event.shiftKey);
    else if (event.detail <= 1) open(position);
  });

  node.addEventListener("keydown", (event) => {
    const position = grid.positionOf(event.target);
    if (position === null || hasModifier(event)) return;
    const action = {
      ArrowLeft: () => grid.focus(position - 1),
      ArrowRight: () => grid.focus(position + 1),
      ArrowUp: () => grid.focus(grid.across(position, -1)),
      ArrowDown: () => grid.focus(grid.across(position, 1)),
      Home: () => grid.focus(0),
      End: () => grid.focus(total() - 1),
      Enter: () => open(position),
      " ": () => pick(position, event.shiftKey),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
