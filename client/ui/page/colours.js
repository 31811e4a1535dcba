import { make } from "./dom.js";

export const GREY = "#8d969c";

// These read on both a light and a dark ground.
export const PALETTE = [
  "#3f7fd9", "#f08c2e", "#3aa65b", "#e0484f", "#9467d6", "#21b3c4",
  "#e573b5", "#b5b52a", "#a5714b", "#5a62a8", "#f2c744", "#6fd1a0",
  "#b03a7e", "#8fb8f0", "#1f7a6b", "#f2a9a0",
];

/** @type {string[]} */
let modelGenres = [];

/** @param {string[]} genres */
export function setModelGenres(genres) {
  modelGenres = genres;
}

/** @param {string} genre One of the genre model's. */
export function colourOf(genre) {
  const index = modelGenres.indexOf(genre);
  return index < 0 ? GREY : PALETTE[index % PALETTE.length];
}

/**
 * @param {string} name
 * @param {string} colour
 */
export function legendEntry(name, colour) {
  const swatch = make("span", { class: "swatch" });
  swatch.style.background = colour;
  return make("li", {}, swatch, name);
}
