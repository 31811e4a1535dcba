// Views are named in the address, as #explore/ID, #playlist and #map, so that Back retraces steps.

import { call } from "./api.js";
import { setModelGenres } from "./colours.js";
import { hearFile, showSong } from "./detail.js";
import { find, sentence, warn } from "./dom.js";
import { showMap } from "./map.js";
import { toggle } from "./player.js";
import { showSeeds } from "./playlist.js";
import { stepFocus } from "./rows.js";
import { search } from "./search.js";

const VIEWS = ["explore", "playlist", "map"];

/** @type {string | null} */
let shownId = null;

/** @param {string} view */
function showView(view) {
  for (const name of VIEWS) {
    find(`view-${name}`, name === "map" ? "section" : "div").hidden = name !== view;
    if (name === view) find(`tab-${name}`, "a").setAttribute("aria-current", "page");
    else find(`tab-${name}`, "a").removeAttribute("aria-current");
  }
}

function route() {
  const [name, id = ""] = location.hash.slice(1).split("/");
  const view = VIEWS.includes(name) ? name : "explore";
  showView(view);
  if (view === "map") showMap();
  if (view !== "explore" || id === shownId) return;
  shownId = id;
  find("tab-explore", "a").href = id ? `#explore/${id}` : "#explore";
  showSong(id);
}

/** @param {FileList | null} files */
async function takeFile(files) {
  if (!files || files.length === 0) return;
  history.pushState(null, "", "#explore");
  showView("explore");
  shownId = null;
  const id = await hearFile(files[0]);
  if (id) location.replace(`#explore/${id}`);
}

const picker = find("file", "input");
picker.onchange = () => {
  takeFile(picker.files);
  picker.value = "";
};
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  takeFile(event.dataTransfer && event.dataTransfer.files);
};

document.onkeydown = (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, select")) return;
  if (event.key === "/") {
    location.hash = find("tab-explore", "a").hash;
    showView("explore");
    find("search", "input").focus();
  } else if (event.key === " " && !target.matches("button")) {
    toggle();
  } else if (!["ArrowUp", "ArrowDown"].includes(event.key) || !stepFocus(target, event.key === "ArrowDown")) {
    return;
  }
  event.preventDefault();
};

async function start() {
  showSeeds();
  try {
    /** @type {{models: {genres: string[]}[], modelAdvice: string}} */
    const info = await call("GetInfo");
    setModelGenres(info.models.flatMap((model) => model.genres));
    const advice = find("advice", "p");
    advice.textContent = info.modelAdvice.replace(/`(.*?)`/g, "“$1”");
    advice.hidden = !info.modelAdvice;
  } catch (error) {
    warn(sentence(error));
  }
  window.onhashchange = route;
  route();
  search();
}

start();
