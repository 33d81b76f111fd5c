// The links that show a set to someone else.

import { get, send } from "../api.js";
import { button, byId, el, fill } from "../dom.js";

export async function showShares(name) {
  const fresh = new Map(); // The site keeps no link, so each is shown only when it is made.

  function row({ id, created }) {
    const revoke = () => send("DELETE", "/api/shares", { id }).then(list);
    const link = fresh.has(id)
      ? el("input", { readonly: "", value: fresh.get(id), "aria-label": "The link", onfocus: ({ target }) => target.select() })
      : el("span", {}, `A link of ${new Date(created).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })}`);
    return el("li", { id: `share-${id}` }, link, button({ class: "button", onclick: revoke }, "Revoke"));
  }

  async function list() {
    const { shares, local } = await get("/api/shares");
    byId("share-reach").hidden = !local;
    fill(byId("share-links"), shares.filter((share) => share.name === name).map(row));
  }

  byId("add-share").onclick = async () => {
    const { id, url } = await send("POST", "/api/shares", { name });
    fresh.set(id, url);
    await list();
    byId(`share-${id}`).querySelector("input").focus();
  };
  byId("share-title").textContent = `Share “${name}”`;
  await list();
  byId("share-dialog").showModal();
}
