// Where the screen is among results in order of date or path.

import { byId } from "../dom.js";
import { folderName, month } from "../format.js";
import { readAddress } from "./address.js";

const date = ({ taken }) => (taken ? month(taken) : "No date");
const BY_SORT = { newest: date, oldest: date, path: ({ path }) => folderName(path) };

/** `picture` is the first on the screen, or nothing at the top and where no page has arrived. */
export function showLandmark(picture) {
  byId("landmark").textContent = picture ? BY_SORT[readAddress().search.sort]?.(picture) : "";
}
