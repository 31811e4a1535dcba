import { titleOf } from "./api.js";
import { make } from "./dom.js";

/** @type {Map<string, {song: Song, isLiked: boolean}>} By id, in the order of choosing. */
const seeds = new Map();

/** Fires "change". */
export const seedEvents = new EventTarget();

/** @param {boolean} isLiked */
export function chosen(isLiked) {
  return [...seeds.values()].filter((seed) => seed.isLiked === isLiked).map((seed) => seed.song);
}

/**
 * @param {string} id
 * @param {boolean} isLiked
 */
function isMarked(id, isLiked) {
  const seed = seeds.get(id);
  return seed !== undefined && seed.isLiked === isLiked;
}

/** @param {Song} song */
export function markButtons(song) {
  const buttons = [true, false].map((isLiked) => {
    const meaning = isLiked ? "More like" : "Less like";
    const button = make("button", {
      class: isLiked ? "like" : "dislike",
      title: `${meaning} this in the playlist`,
      "aria-label": `${meaning} ${titleOf(song)}`,
      "aria-pressed": String(isMarked(song.id, isLiked)),
      "data-song": song.id,
    }, isLiked ? "+" : "−");
    button.onclick = () => {
      const wasMarked = isMarked(song.id, isLiked);
      seeds.delete(song.id);
      if (!wasMarked) seeds.set(song.id, { song, isLiked });
      for (const other of document.querySelectorAll(".marks button")) {
        const isOn = isMarked(other.getAttribute("data-song") || "", other.classList.contains("like"));
        other.setAttribute("aria-pressed", String(isOn));
      }
      seedEvents.dispatchEvent(new Event("change"));
    };
    return button;
  });
  return make("div", { class: "marks" }, ...buttons);
}
