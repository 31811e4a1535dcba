import { bar, button, clock, make } from "./dom.js";
import { markButtons, songSubject } from "./marks.js";
import { currentSong, isCurrent, playList, preview, togglePlaying } from "./queue.js";
import { namesOf, titleOf, traitsOf } from "./songs.js";
import { state, watch } from "./store.js";

/**
 * @param {Song} song
 * @param {() => void} press By default, it plays this song alone, and then the queue goes on.
 */
export function playButton(song, press = () => (isCurrent(song) ? togglePlaying() : preview(song))) {
  const attributes = { class: "play", "data-song": song.id, "aria-label": `Play or pause ${titleOf(song)}` };
  const element = button("", attributes, press);
  element.classList.toggle("sounding", isCurrent(song) && state.isPlaying);
  return element;
}

/**
 * Items for a list of class "tracks".
 * @param {Song[]} songs
 * @param {{isList?: boolean, similarities?: number[]}} options Playing a song of a list makes that the queue.
 */
export function rowsOf(songs, { isList = false, similarities = [] } = {}) {
  return songs.map((song, index) => {
    const row = make("li", {}, playButton(song, isList ? () => playList(songs, index) : undefined), namesOf(song),
      make("span", { class: "traits" }, traitsOf(song).join(" · ")));
    if (index < similarities.length) {
      row.append(make("div", { class: "score", title: "Similarity: 1 is the same sound, 0.1 an average pair" },
        similarities[index].toFixed(2), bar(similarities[index])));
    }
    row.append(make("span", { class: "time" }, clock(song.durationSeconds)), markButtons(songSubject(song)));
    return row;
  });
}

watch(() => [currentSong(), state.isPlaying], () => {
  const song = currentSong();
  const sounding = song && state.isPlaying ? song.id : "";
  for (const each of document.querySelectorAll(".play[data-song]")) {
    each.classList.toggle("sounding", each.getAttribute("data-song") === sounding);
  }
});
