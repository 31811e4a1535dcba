import { titleOf } from "./api.js";
import { bar, clock, make } from "./dom.js";
import { playButton } from "./player.js";
import { markButtons } from "./seeds.js";

/**
 * Items for a list of class "tracks". Playing one goes on with those after it.
 * @param {Song[]} songs
 * @param {number[]} similarities Of each, if they are neighbours.
 */
export function rowsOf(songs, similarities = []) {
  return songs.map((song, index) => {
    const about = [song.artist, song.genre || song.predictedGenre].filter(Boolean).join(" · ");
    const names = make("a", { class: "names", href: `#explore/${song.id}` },
      make("span", { class: "title" }, titleOf(song)), make("small", {}, about));
    const row = make("li", {}, playButton(song, songs.slice(index + 1)), names);
    if (index < similarities.length) {
      row.append(make("div", { class: "score", title: "Similarity: 1 is the same sound, 0.1 an average pair" },
        similarities[index].toFixed(2), bar(similarities[index])));
    }
    row.append(make("span", { class: "time" }, clock(song.durationSeconds)), markButtons(song));
    return row;
  });
}

/**
 * Moves the focus to the same control in the row above or below.
 * @param {Element} focused
 * @param {boolean} isDown
 * @returns {boolean} Whether the focus was in a row.
 */
export function stepFocus(focused, isDown) {
  const row = focused.closest(".tracks li");
  if (!row) return false;
  const other = isDown ? row.nextElementSibling : row.previousElementSibling;
  const target = other && other.querySelector(`.${focused.classList[0]}`);
  if (target instanceof HTMLElement) target.focus();
  return true;
}
