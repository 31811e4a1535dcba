// The marks, the settings of the mix, and the list that follows from them.

import { keepPlace } from "./address.js";
import { call, post } from "./api.js";
import { checkMarks } from "./connection.js";
import { attempts, clock, fillForm, find, make, tell, tracksCounted, valuesOf } from "./dom.js";
import { listRequestOf } from "./list_request.js";
import { isGone, markButtons } from "./marks.js";
import { playFrom, playNext } from "./queue.js";
import { rowsOf } from "./rows.js";
import { state, update, watch } from "./store.js";

/** @type {Record<string, string>} Why a list is short, by the kind of its greatest obstacle. */
const OBSTACLES = {
  FILTER: "The others are outside the filters or the area.",
  ARTIST_SPACING: "The others are by artists who would come too often.",
  NOT_MUSIC: "The others are speech, noise or jingles.",
  OTHER_VERSION: "The others are versions of these songs.",
};

const form = find("mix", "form");
const note = find("playlist-note", "p");
const list = find("list", "ol");
const place = keepPlace(find("built", "section"));
const beginBuilding = attempts();

/** @param {Mark} mark */
function rowOfMark(mark) {
  if (mark.song && !isGone(mark)) return rowsOf([mark.song])[0];
  const remark = mark.group || "no longer in the library, and left out";
  return make("li", { class: mark.group ? "" : "failure" },
    make("span", { class: "names" }, make("span", { class: "title" }, mark.name), make("small", {}, remark)),
    markButtons(mark));
}

function showMarks() {
  for (const name of ["liked", "disliked"]) {
    const marks = state.marks.filter((mark) => mark.isLiked === (name === "liked"));
    find(name, "ol").replaceChildren(...marks.map(rowOfMark));
    find(`${name}-note`, "p").hidden = marks.length > 0;
  }
  find("seed-count", "span").textContent = String(state.marks.length || "");
  const hasArea = state.area.length > 0;
  find("area", "p").hidden = !hasArea;
  find("area-size", "span").textContent = tracksCounted(state.area.length);
  find("liked-part", "div").hidden = hasArea;
}

/** @param {boolean} isCurrent Otherwise the list is shown as one of earlier settings. */
function setCurrent(isCurrent) {
  list.classList.toggle("outdated", !isCurrent);
  find("list-actions", "div").hidden = !isCurrent || list.children.length === 0;
}

/** @param {Built} built */
function summaryOf({ tracks, count, obstacle }) {
  const seconds = tracks.reduce((sum, track) => sum + track.durationSeconds, 0);
  const shortfall = tracks.length < count ? ` ${OBSTACLES[obstacle] || "No further track fits."}` : "";
  const gone = state.marks.filter(isGone).map((mark) => ` “${mark.name}” is no longer in the library.`);
  return `${tracksCounted(tracks.length)}, ${clock(seconds)}.${shortfall}${gone.join("")}`;
}

async function build() {
  const isLatest = beginBuilding();
  try {
    const request = listRequestOf(state);
    if (!request) {
      update({ built: null });
      return tell(note, "Mark some songs with +, and a list builds itself here.");
    }
    const question = JSON.stringify(request);
    if (state.built && state.built.question === question) {
      setCurrent(true);
      return tell(note, summaryOf(state.built));
    }
    setCurrent(false);
    tell(note, "Building…");
    const { tracks, obstacles } = await call(request.path, request.body);
    const obstacle = obstacles.length > 0 ? obstacles[0].kind : "";
    if (isLatest()) update({ built: { question, tracks, count: request.count, obstacle } });
  } catch (error) {
    if (!isLatest()) return;
    setCurrent(false);
    tell(note, error);
    // If a song has gone, the list is built again without it.
    if (!state.outage) await checkMarks().catch(() => {});
  }
}

const tracksOfList = () => (state.built ? state.built.tracks : []);

form.onchange = () => update({ mix: valuesOf(form) });
form.addEventListener("submit", (event) => event.preventDefault());
find("redraw", "button").onclick = () => update({ randomSeed: state.randomSeed + 1 });
find("leave-area", "button").onclick = () => update({ area: [] });
find("clear-marks", "button").onclick = () => update({ marks: [], area: [] });
find("play-list", "button").onclick = () => playFrom(tracksOfList(), 0);
find("play-next", "button").onclick = () => playNext(tracksOfList());
find("download", "button").onclick = async () => {
  try {
    const file = new Blob([await post("page/m3u", { tracks: tracksOfList() })], { type: "audio/x-mpegurl" });
    make("a", { href: URL.createObjectURL(file), download: "akin.m3u8" }).click();
  } catch (error) {
    tell(note, error);
  }
};

watch(() => [state.marks, state.area, state.goneIds, state.info === null], showMarks);
watch(() => [state.mix, state.area], () => {
  fillForm(form, state.mix);
  form.classList.toggle("for-path", state.mix.shape === "path" && state.area.length === 0);
  form.classList.toggle("for-area", state.area.length > 0);
  find("redraw", "button").hidden = state.mix.variety === "0";
});
watch(() => [state.built, state.info === null], () => {
  list.replaceChildren(...rowsOf(tracksOfList(), { isList: true }));
  setCurrent(true);
  place.settle();
});
watch(() => [
  state.route.view, state.marks, state.area, state.mix, state.filters, state.randomSeed, state.goneIds,
  state.recoveries, state.built, state.info === null,
], () => state.route.view === "playlist" && build());
watch(() => [state.route], place.restore);
