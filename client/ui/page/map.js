// The library by sound: its points, their colours and names, the search, and what is chosen on it.

import { amend, go } from "./address.js";
import { call } from "./api.js";
import { colourOf, genreBadge, GREY, plain } from "./colours.js";
import { attempts, find, make, sentence, tell, tracksCounted } from "./dom.js";
import { handleGestures } from "./map_gestures.js";
import { labelsInView } from "./map_labels.js";
import { preview } from "./queue.js";
import { rowsOf } from "./rows.js";
import { Scatter } from "./scatter.js";
import { state, update, watch } from "./store.js";

const REACH = 16;
const MOST_COLOURED = 24;
// Of a larger area, a list draws on an even sample.
const MOST_IN_AN_AREA = 2000;

const note = find("map-note", "p");
const input = find("map-search", "input");
const colouring = find("colouring", "select");
const selecting = find("select-area", "button");
const scatter = new Scatter(find("map", "canvas"));
const beginChoosing = attempts();

/** @type {MapData["points"]} */
let points = [];
/** @type {string[]} Of each point, its label as searches compare it. */
let searchTexts = [];
let summary = "";
/** @type {string | null} That of the library which is shown or on its way. */
let revision = null;
let chosen = -1;

const isPredicted = () => colouring.value === "predicted";
const isSelecting = () => selecting.getAttribute("aria-pressed") === "true";
const genreOf = (/** @type {number} */ point) => points[point][isPredicted() ? 3 : 2].split(";")[0];

function colourPoints() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const genre of points.map((each, point) => genreOf(point))) counts.set(genre, (counts.get(genre) || 0) + 1);
  counts.delete("");
  const genres = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_COLOURED).map(([genre]) => genre);
  scatter.palette = [GREY, ...genres.map(colourOf)];
  scatter.shades = Uint8Array.from(points, (each, point) => genres.indexOf(genreOf(point)) + 1);
  const legend = genres.map((genre) => genreBadge(genre, isPredicted()));
  if (scatter.shades.includes(0)) legend.push(genreBadge(isPredicted() ? "unsure" : "other or no tag", false, GREY));
  find("legend", "ul").replaceChildren(...legend.map((badge) => make("li", {}, badge)));
  scatter.redraw();
}

function showMatches() {
  const text = state.route.mapQuery;
  if (input.value.trim() !== text) input.value = text;
  const words = text.split(/\s+/).map(plain).filter(Boolean);
  const fits = (/** @type {number} */ point) => words.every((word) => searchTexts[point].includes(word));
  scatter.highlighted = words.length === 0 ? [] : [...points.keys()].filter(fits);
  scatter.redraw();
  const found = `${tracksCounted(scatter.highlighted.length)} found.`;
  if (summary) tell(note, words.length === 0 ? summary : `${found} Enter goes from one to the next.`);
}

async function load() {
  if (state.route.view !== "map" || !state.info || revision === state.info.revision) return;
  revision = state.info.revision;
  tell(note, "Laying out the library…");
  try {
    /** @type {MapData} */
    const data = await call("page/map", undefined);
    if (points.length === 0) {
      colouring.value = 2 * data.points.filter(([, , tag]) => tag).length > data.points.length ? "tag" : "predicted";
    }
    [points, chosen] = [data.points, -1];
    searchTexts = points.map(([, label]) => plain(label));
    scatter.places = Float32Array.from(data.placesInMillionths, (place) => place / 1e6);
    const sample = points.length < data.trackCount ? `${points.length.toLocaleString("en")} of ` : "";
    summary = points.length === 0
      ? "The library is empty. In a terminal, run: akin add ~/Music"
      : `${sample}${tracksCounted(data.trackCount)}: near ones sound alike.`;
    colourPoints();
    showMatches();
  } catch (error) {
    revision = null;
    tell(note, error);
  }
}

/**
 * @param {HTMLElement} element
 * @param {number[]} position
 */
function put(element, [x, y]) {
  element.style.translate = `${x}px ${y}px`;
  return element;
}

scatter.onDrawn = () => {
  const marker = find("marker", "div");
  marker.hidden = chosen < 0;
  if (chosen >= 0) put(marker, scatter.positionOf(chosen));
  const { labels, areSongs } = labelsInView(scatter, genreOf, (point) => points[point][1]);
  const kind = areSongs ? "song" : isPredicted() ? "predicted" : "";
  find("regions", "div").replaceChildren(...labels.map(({ text, position }) => put(
    make("span", { class: kind }, kind === "predicted" ? `≈ ${text}` : text), position)));
};

/** @param {number} point -1 for none. */
function showTip(point) {
  const tip = find("tip", "div");
  tip.hidden = point < 0;
  if (point < 0) return;
  const [x, y] = scatter.positionOf(point);
  tip.replaceChildren(points[point][1], " ", genreOf(point) && genreBadge(genreOf(point), isPredicted()));
  const left = Math.max(0, Math.min(x + 12, scatter.size[0] - tip.offsetWidth));
  put(tip, [left, y > scatter.size[1] - 70 ? y - 12 - tip.offsetHeight : y + 12]);
}

/**
 * Shows its song below the map, to play, open or mark.
 * @param {number} point -1 for none.
 * @param {boolean} plays
 */
async function choose(point, plays) {
  const isLatest = beginChoosing();
  const card = find("chosen", "ol");
  chosen = point;
  scatter.redraw();
  if (point < 0) return card.replaceChildren();
  try {
    const song = await call("v1/GetTrack", { id: points[point][0] });
    if (!isLatest()) return;
    card.replaceChildren(...rowsOf([song]));
    if (plays) preview(song);
  } catch (error) {
    update({ alert: sentence(error) });
  }
}

/**
 * @param {number[]} corner
 * @param {number[]} opposite
 * @param {boolean} isDone
 */
function select(corner, opposite, isDone) {
  const frame = find("frame", "div");
  frame.hidden = isDone;
  put(frame, corner.map((at, axis) => Math.min(at, opposite[axis])));
  [frame.style.width, frame.style.height] = corner.map((at, axis) => `${Math.abs(at - opposite[axis])}px`);
  const inside = isDone ? scatter.pointsBetween(corner, opposite) : [];
  if (inside.length === 0) return;
  selecting.setAttribute("aria-pressed", "false");
  const stride = Math.ceil(inside.length / MOST_IN_AN_AREA);
  update({ area: inside.filter((point, index) => index % stride === 0).map((point) => points[point][0]) });
  go({ view: "playlist" });
}

handleGestures(scatter, {
  isSelecting,
  select,
  hover: (position) => showTip(position ? scatter.pointAt(position, REACH) : -1),
  pick: (position) => choose(scatter.pointAt(position, REACH), true),
  pointAtCentre: (plays) => {
    const point = scatter.pointAt(scatter.size.map((side) => side / 2), Infinity);
    showTip(point);
    choose(point, plays);
  },
});
input.oninput = () => amend({ mapQuery: input.value.trim() });
input.addEventListener("keydown", async (event) => {
  // The store shows what was typed first.
  await null;
  const matches = scatter.highlighted;
  if (event.key !== "Enter" || matches.length === 0) return;
  choose(matches[(matches.indexOf(chosen) + 1) % matches.length], false);
  if (scatter.zoom > 1) scatter.centreOn(chosen);
});
selecting.onclick = () => {
  selecting.setAttribute("aria-pressed", String(!isSelecting()));
  if (isSelecting()) tell(note, "Drag a frame around the songs for the list.");
  else showMatches();
};
find("zoom-in", "button").onclick = () => scatter.zoomBy(2);
find("zoom-out", "button").onclick = () => scatter.zoomBy(0.5);
colouring.onchange = colourPoints;
new ResizeObserver(() => scatter.redraw()).observe(scatter.canvas);

// During a scan, it is laid out again only when the user comes back to it.
watch(() => [state.route.view, state.recoveries, state.info && state.info.trackCount === "0"], load);
watch(() => [state.route.mapQuery, state.route.view], showMatches);
watch(() => [state.info === null], colourPoints);
