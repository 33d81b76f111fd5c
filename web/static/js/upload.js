// Searching with a picture that is chosen, dropped or pasted.

import { request } from "./api.js";
import { byId } from "./dom.js";
import { dismissToast, toast } from "./messages.js";
import { latestWins } from "./tasks.js";

export function attachUpload(onUpload) {
  const chooser = byId("example-file");
  const target = byId("drop-target");
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

  const searchWith = (file) => file && upload(file);
  const upload = latestWins(async (isLatest, file) => {
    const limit = Number(chooser.dataset.limit);
    if (file.size > limit) return toast(`That file is too large. The limit is ${limit / 1e6} MB.`);
    toast("Looking at your picture…");
    const body = await file.arrayBuffer().catch(() => null);
    if (!body) return toast("That cannot be read as a file. To search with a picture, give just the one.");
    const example = await (await request("/api/examples", { method: "POST", body })).json();
    if (!isLatest()) return;
    dismissToast();
    onUpload(example);
  });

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
    const isFolder = event.dataTransfer.items[0]?.webkitGetAsEntry()?.isDirectory;
    if (isFolder) toast("That is a folder. Drop one picture to search with it, or add the folder on the Status page.");
    else searchWith(event.dataTransfer.files[0]);
  });
}
