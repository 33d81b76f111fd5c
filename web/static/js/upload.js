// Searching with a picture that is chosen, dropped or pasted.

import { request } from "./api.js";
import { byId } from "./dom.js";
import { dismissToast, toast } from "./messages.js";

export function attachUpload(onUpload) {
  const chooser = byId("example-file");
  const target = byId("drop-target");
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

  async function searchWith(file) {
    if (!file) return;
    const limit = Number(chooser.dataset.limit);
    if (file.size > limit) return toast(`That file is too large. The limit is ${limit / 1e6} MB.`);
    toast("Looking at your picture…");
    const response = await request("/api/examples", { method: "POST", body: file });
    dismissToast();
    onUpload(await response.json());
  }

  byId("choose-example").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    searchWith(chooser.files[0]);
    chooser.value = "";
  });
  addEventListener("paste", (event) => {
    // Copying from a document often carries a picture of the text as well.
    if (!event.clipboardData.types.includes("text/plain") || event.target !== byId("q")) {
      searchWith(event.clipboardData.files[0]);
    }
  });
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    target.hidden = false;
  });
  addEventListener("dragleave", (event) => (target.hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    target.hidden = true;
    searchWith(event.dataTransfer.files[0]);
  });
}
