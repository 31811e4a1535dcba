import { call } from "./api.js";
import { GREY, legendEntry, PALETTE } from "./colours.js";
import { find, sentence, tell, tracksCounted, warn } from "./dom.js";
import { play } from "./player.js";
import { Scatter } from "./scatter.js";

const HOVER_REACH = 14;
const KEY_STEP = 40;

const canvas = find("map", "canvas");
const note = find("map-note", "p");
const tip = find("tip", "div");
const marker = find("marker", "div");
const colouring = find("colouring", "select");
const scatter = new Scatter(canvas);

/** @type {MapData["points"]} */
let points = [];
let isLoadedOrLoading = false;
let pointed = -1;

/** @param {MapData["points"][number]} point */
function genreOf([, , tag, predicted]) {
  return colouring.value === "predicted" ? predicted : tag || predicted;
}

// The commonest genres get the colours.
function colourPoints() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const genre of points.map(genreOf)) if (genre) counts.set(genre, (counts.get(genre) || 0) + 1);
  const genres = [...counts].sort((a, b) => b[1] - a[1]).slice(0, PALETTE.length).map(([genre]) => genre);
  scatter.palette = [GREY, ...PALETTE];
  scatter.shades = Uint8Array.from(points, (point) => genres.indexOf(genreOf(point)) + 1);
  const legend = genres.map((genre, index) => legendEntry(genre, PALETTE[index]));
  if (scatter.shades.includes(0)) legend.push(legendEntry("other or unsure", GREY));
  find("legend", "ul").replaceChildren(...legend);
  scatter.redraw();
}

export async function showMap() {
  if (isLoadedOrLoading) return;
  isLoadedOrLoading = true;
  tell(note, "Laying out the library…");
  try {
    /** @type {MapData} */
    const data = await call("map");
    points = data.points;
    scatter.places = Float32Array.from(data.placesInMillionths, (place) => place / 1e6);
    colourPoints();
    isLoadedOrLoading = points.length > 0;
    const sample = points.length < data.trackCount ? `${points.length.toLocaleString("en")} of ` : "";
    tell(note, points.length === 0
      ? "The library is empty. In a terminal, run: akin add ~/Music"
      : `${sample}${tracksCounted(data.trackCount)}: near ones sound alike. Scroll, drag, and click to play.`);
  } catch (error) {
    isLoadedOrLoading = false;
    tell(note, error);
  }
}

/** @param {number} point -1 for none. */
function pointTo(point) {
  pointed = point;
  tip.hidden = marker.hidden = point < 0;
  if (point < 0) return;
  const [x, y] = scatter.positionOf(point);
  tip.textContent = [points[point][1], genreOf(points[point])].filter(Boolean).join(" · ");
  marker.style.translate = `${x}px ${y}px`;
  const left = Math.max(0, Math.min(x + 12, scatter.size[0] - tip.offsetWidth));
  tip.style.translate = `${left}px ${y > scatter.size[1] - 70 ? y - 12 - tip.offsetHeight : y + 12}px`;
}

async function playPointed() {
  if (pointed < 0) return;
  try {
    play(await call("GetTrack", { id: points[pointed][0] }));
  } catch (error) {
    warn(sentence(error));
  }
}

/** @type {{last: number[], travel: number} | null} */
let drag = null;

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  drag = { last: [event.offsetX, event.offsetY], travel: 0 };
});
canvas.addEventListener("pointermove", (event) => {
  const position = [event.offsetX, event.offsetY];
  if (drag) {
    const shift = [position[0] - drag.last[0], position[1] - drag.last[1]];
    drag = { last: position, travel: drag.travel + Math.hypot(...shift) };
    scatter.move(shift);
  }
  pointTo(drag ? -1 : scatter.pointAt(position, HOVER_REACH));
});
canvas.addEventListener("pointerup", (event) => {
  const wasClick = drag !== null && drag.travel < 5;
  drag = null;
  pointTo(scatter.pointAt([event.offsetX, event.offsetY], HOVER_REACH));
  if (wasClick) playPointed();
});
canvas.onpointerleave = canvas.onpointercancel = () => {
  drag = null;
  pointTo(-1);
};
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  scatter.zoomBy(Math.exp(-event.deltaY / (event.deltaMode === 0 ? 400 : 12)), [event.offsetX, event.offsetY]);
  pointTo(-1);
}, { passive: false });
canvas.addEventListener("keydown", (event) => {
  /** @type {Record<string, () => void>} */
  const actions = {
    ArrowLeft: () => scatter.move([KEY_STEP, 0]),
    ArrowRight: () => scatter.move([-KEY_STEP, 0]),
    ArrowUp: () => scatter.move([0, KEY_STEP]),
    ArrowDown: () => scatter.move([0, -KEY_STEP]),
    "+": () => scatter.zoomBy(1.5),
    "=": () => scatter.zoomBy(1.5),
    "-": () => scatter.zoomBy(1 / 1.5),
    Enter: () => {},
  };
  if (!(event.key in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[event.key]();
  pointTo(scatter.pointAt(scatter.size.map((side) => side / 2), Infinity));
  if (event.key === "Enter") playPointed();
});
find("zoom-in", "button").onclick = () => scatter.zoomBy(2);
find("zoom-out", "button").onclick = () => scatter.zoomBy(0.5);
colouring.onchange = colourPoints;
new ResizeObserver(() => scatter.redraw()).observe(canvas);
