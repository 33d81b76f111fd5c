// Calls to the JSON API, and the addresses of pages and pictures.

// Signing in leaves the secret in the address. It is kept here since cookies reach other ports too.
const [, given] = location.hash.match(/^#bearer=(\w+)$/) ?? [];
if (given) {
  localStorage.setItem("bearer", given);
  history.replaceState(history.state, "", location.pathname + location.search);
}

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

/** An image sends no header. `entry.key` opens this one picture, and lets a browser keep it for good. */
export const thumbnailUrl = (entry) => url(`/pictures/${entry.picture.id}/thumbnail`, { key: entry.key });

export const previewUrl = (entry, size) => url(`/pictures/${entry.picture.id}/preview`, { size, key: entry.key });

export async function request(address, options = {}) {
  const headers = { ...options.headers, Authorization: `Bearer ${localStorage.getItem("bearer")}` };
  const response = await fetch(address, { ...options, headers }).catch((error) => {
    if (options.signal?.aborted) throw error;
    throw new ApiError("The site does not answer. Is “indexer serve” still running?");
  });
  if (response.ok) return response;
  // With no right token, this very page asks for one.
  if (response.status === 401) location.replace(`${location.search || "?"}&token=`);
  const details = await response.json().catch(() => ({}));
  throw new ApiError(details.error ?? `The site answered: ${response.statusText}.`, { ...details, status: response.status });
}

export const get = async (path, parameters = {}) => (await request(`${path}?${new URLSearchParams(parameters)}`)).json();

export async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method, headers, body: JSON.stringify(body) })).json();
}
