// Numbers, dates and findings as words.

export const number = (value) => value.toLocaleString("en");

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const percent = (share) => `${Math.round(share * 100)}%`;

export const spaced = (name) => name.replaceAll("_", " ");

/** Paths are absolute, so only those of Windows begin with no slash. Elsewhere a name may hold a backslash. */
const separator = (path) => (path.startsWith("/") ? "/" : "\\");

export const folderOf = (path) => path.slice(0, path.lastIndexOf(separator(path)));

export const fileName = (path) => path.split(separator(path)).at(-1).toWellFormed();

/** Folders differ at the end of their paths, which is the part that a narrow place would cut off. */
export const pathEnd = (path) => path.split(separator(path)).slice(-2).join(separator(path)).toWellFormed();

export const folderName = (path) => pathEnd(folderOf(path));

/** "July 2019", or as much as is known of a record's `taken`. */
export function month(taken) {
  if (!/^\d{4}-\d\d/.test(taken)) return taken.replace("..", " to ");
  return new Date(taken.slice(0, 7)).toLocaleDateString("en", { month: "long", year: "numeric", timeZone: "UTC" });
}

export const pictureLabel = (picture) => picture.title || picture.caption || fileName(picture.path);

const peopleText = (count) => (count ? counted(count, "person", "people") : "No people");

export function presenceText(picture) {
  if (picture.presence === null) return picture.unreadable ? "Not analysed" : "Not analysed yet";
  if (picture.presence === "person" && !picture.count) return "People, not yet counted";
  return picture.presence === "unsure" ? "Unsure whether anyone is there" : peopleText(picture.count);
}

export const ratingText = ({ rating }) => (rating < 0 ? "Rejected" : counted(rating, "star"));

export function duration(seconds) {
  if (seconds < 90) return counted(Math.ceil(seconds), "second");
  return seconds < 5400 ? counted(Math.round(seconds / 60), "minute") : `${(seconds / 3600).toFixed(1)} hours`;
}
