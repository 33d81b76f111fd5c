// A part of a picture, enlarged.

import { previewUrl, thumbnailUrl } from "./api.js";
import { svg } from "./dom.js";

// Of the picture. Below these shares the thumbnail, and then the medium preview, has too few pixels for a tile.
const SMALL = 2 / 3;
const TINY = 1 / 6;

/** A view of this `ratio` around a box, with `context` times its size where the picture has that much. */
export function around([x, y, across, down], { width, height }, context, ratio = 1) {
  const needed = Math.max(across / ratio, down);
  const tall = Math.max(Math.min(needed * context, width / ratio, height), needed, Math.max(width, height) / 16);
  const start = (middle, side, limit) => (side > limit ? (limit - side) / 2 : Math.min(Math.max(middle - side / 2, 0), limit - side));
  return [start(x + across / 2, tall * ratio, width), start(y + down / 2, tall, height), tall * ratio, tall];
}

/** The thumbnail lies under the sharper picture, and is all there is of an offline one. */
export function crop(entry, view, ...shapes) {
  const { width, height, offline } = entry.picture;
  const share = Math.max(view[2], view[3]) / Math.max(width, height);
  const layer = (href) => svg("image", { href, width, height, preserveAspectRatio: "none", onerror: ({ target }) => target.remove() });
  const sharper = !offline && share < SMALL && layer(previewUrl(entry, share < TINY ? "large" : "medium"));
  return svg("svg", { viewBox: view.join(" "), "aria-hidden": true }, layer(thumbnailUrl(entry)), sharper, shapes);
}
