import { make } from "./dom.js";
import { state, watch } from "./store.js";

export const GREY = "#8d969c";

// For the model's genres. They read on both a light and a dark ground.
const PALETTE = [
  "#3f7fd9", "#f08c2e", "#3aa65b", "#e0484f", "#9467d6", "#21b3c4",
  "#e573b5", "#b5b52a", "#a5714b", "#5a62a8", "#f2c744", "#6fd1a0",
  "#b03a7e", "#8fb8f0", "#1f7a6b", "#f2a9a0",
];

/** @param {string} name */
export function plain(name) {
  return name.normalize("NFD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/**
 * The same in every view, for a prediction and a tag of one name.
 * @param {string} genre
 */
export function colourOf(genre) {
  const name = plain(genre.split(";")[0]);
  const index = (state.info ? state.info.models : []).flatMap((model) => model.genres).map(plain).indexOf(name);
  if (index >= 0) return PALETTE[index % PALETTE.length];
  const hash = [...name].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 65521, 0);
  return name ? `hsl(${(137 * hash) % 360} ${55 + 30 * (hash % 2)}% ${38 + 5 * (hash % 7)}%)` : GREY;
}

/**
 * A tag has a full dot. A prediction has a ring, slanted letters and a sign.
 * @param {string} genre
 * @param {boolean} isPredicted
 */
export function genreBadge(genre, isPredicted, colour = "") {
  const badge = make("span", {
    class: isPredicted ? "genre predicted" : "genre",
    title: isPredicted ? "Predicted from the sound" : "The genre tag",
  }, isPredicted ? `≈ ${genre}` : genre);
  badge.style.setProperty("--genre", colour || colourOf(genre));
  if (!colour) badge.dataset.genre = genre;
  return badge;
}

// Songs may be shown before the model's genres are known.
watch(() => [state.info], () => {
  for (const badge of document.querySelectorAll("span")) {
    if (badge.dataset.genre) badge.style.setProperty("--genre", colourOf(badge.dataset.genre));
  }
});
