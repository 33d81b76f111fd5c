// Calls to the JSON API, and the addresses of pages and pictures.

export class ApiError extends Error {
  constructor(message, details = {}) {
    super(message);
    this.details = details;
  }
}

export function url(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const searchUrl = (q) => url("/", { q });

/** `entry.key` names the pixels, so a browser may keep them for good. */
export const thumbnailUrl = (entry) => url(`/pictures/${entry.picture.id}/thumbnail`, { key: entry.key });

export const previewUrl = (entry, size) => url(`/pictures/${entry.picture.id}/preview`, { size, key: entry.key });

export async function request(address, options = {}) {
  const response = await fetch(address, options).catch(() => {
    throw new ApiError("The site does not answer. Is “indexer serve” still running?");
  });
  if (response.ok) return response;
  const details = await response.json().catch(() => ({}));
  throw new ApiError(details.error ?? `The site answered: ${response.statusText}.`, details);
}

export const get = async (path, parameters = {}) => (await request(`${path}?${new URLSearchParams(parameters)}`)).json();

export async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method, headers, body: JSON.stringify(body) })).json();
}

/** Returns the corrections as they were: send those to undo it. */
export const correct = async (corrections) => (await send("POST", "/api/corrections", { corrections })).previous;
