// A file that is dropped or chosen is sent once, heard, and not stored.

import { go } from "./address.js";
import { call } from "./api.js";
import { find, sentence } from "./dom.js";
import { droppedUrls } from "./player.js";
import { state, update } from "./store.js";

// Beside those that are marked or queued, which carry what was heard with them.
const MOST_REMEMBERED = 10;

/**
 * @param {File} file
 * @param {string} id
 * @param {Classification} heard
 */
function remember(file, id, heard) {
  const song = { ...heard.descriptions[0].track, id, uri: encodeURIComponent(file.name), heard };
  const others = Object.entries(state.dropped).slice(1 - MOST_REMEMBERED);
  update({ dropped: Object.fromEntries([...others, [id, song]]) });
}

/** @param {File} file */
async function hear(file) {
  // The same file gets the same id, so that dropping it again after a reload lets it play.
  const id = `file-${file.size}-${file.lastModified}-${encodeURIComponent(file.name)}`;
  droppedUrls.set(id, URL.createObjectURL(file));
  go({ view: "explore", songId: id });
  const show = (/** @type {number} */ sentShare, failure = "") => {
    if (state.upload && state.upload.id === id) update({ upload: { ...state.upload, sentShare, failure } });
  };
  update({ upload: { id, name: file.name, sentShare: 0, failure: "" } });
  try {
    remember(file, id, await call("v1/ClassifyAudio?timeline=true&describe=true", file, show));
    if (state.upload && state.upload.id === id) update({ upload: null });
  } catch (error) {
    show(1, sentence(error));
  }
}

/** @param {DataTransfer} dropped */
function take(dropped) {
  const entries = [...dropped.items].map((item) => item.webkitGetAsEntry());
  if (entries.some((entry) => entry && entry.isDirectory)) {
    update({ alert: "That is a folder. Drop one song to hear it, or add the folder in a terminal: akin add FOLDER" });
  } else if (dropped.files.length > 0) {
    update({ alert: dropped.files.length > 1 ? "Only the first of those files is heard." : "" });
    hear(dropped.files[0]);
  }
}

const picker = find("file", "input");
picker.onchange = () => {
  if (picker.files && picker.files.length > 0) hear(picker.files[0]);
  picker.value = "";
};
document.ondragover = (event) => {
  if (!event.dataTransfer || !event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer || !event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  take(event.dataTransfer);
};
