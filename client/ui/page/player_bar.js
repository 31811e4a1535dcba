// The controls at the foot of the page, the queue above them, and the system's media keys.

import { button, clock, find, make, tracksCounted } from "./dom.js";
import { audio, position, previous, seekTo } from "./player.js";
import { currentSong, playFrom, removeFromQueue, step, togglePlaying } from "./queue.js";
import { coverOf, namesOf, titleOf } from "./songs.js";
import { state, update, watch } from "./store.js";

const seek = find("seek", "input");
const panel = find("queue-panel", "section");
const queueToggle = find("queue-toggle", "button");

/** @type {Song | undefined} While the slider is held: the song that it was taken hold of in. */
let draggedIn;

function showPosition() {
  const song = currentSong();
  if (!song) return;
  const seconds = Math.min(draggedIn ? seek.valueAsNumber : position(), song.durationSeconds);
  if (!draggedIn) seek.value = String(seconds);
  find("position", "span").textContent = clock(seconds);
  navigator.mediaSession.setPositionState({ duration: song.durationSeconds, position: seconds });
}

function showSong() {
  const song = currentSong();
  find("player", "footer").hidden = !song;
  if (!song) return;
  const cover = coverOf(song);
  find("playing", "div").replaceChildren(cover, namesOf(song));
  seek.max = String(Math.ceil(song.durationSeconds));
  find("length", "span").textContent = clock(song.durationSeconds);
  const metadata = new MediaMetadata({ title: titleOf(song), artist: song.artist, album: song.album });
  navigator.mediaSession.metadata = metadata;
  cover.addEventListener("load", () => {
    metadata.artwork = [{ src: cover.src }];
  });
}

function showQueue() {
  const { songs, index } = state.queue;
  const left = songs.length - index - 1;
  find("queue-count", "span").textContent = String(left || "");
  find("next", "button").disabled = left === 0;
  if (panel.hidden) return;
  find("queue-note", "p").textContent = left === 0 ? "Nothing follows." : `${tracksCounted(left)} to come.`;
  const rows = songs.map((song, place) => {
    const name = titleOf(song);
    const row = make("li", { "aria-current": String(place === index) },
      button("", { class: "play", "aria-label": `Play ${name}` }, () => playFrom(songs, place)),
      namesOf(song), make("span", { class: "time" }, clock(song.durationSeconds)));
    const remove = button("×", { class: "remove", "aria-label": `Remove ${name}` }, () => removeFromQueue(place));
    remove.disabled = place === index;
    row.append(remove);
    return row;
  });
  find("queue", "ol").replaceChildren(...rows);
}

function revealCurrent() {
  const row = panel.querySelector("[aria-current=true]");
  if (row instanceof HTMLElement) panel.scrollTop = row.offsetTop - panel.clientHeight / 3;
}

// Only letting go moves the song, so that dragging to the end cannot go on into the next.
seek.oninput = () => {
  draggedIn = draggedIn || currentSong();
  showPosition();
};
seek.onchange = () => {
  const isSameSong = draggedIn === currentSong();
  draggedIn = undefined;
  if (isSameSong) seekTo(seek.valueAsNumber);
};
// Letting go where it was taken changes nothing.
seek.onpointerup = () => setTimeout(() => {
  draggedIn = undefined;
});
find("toggle", "button").onclick = togglePlaying;
find("previous", "button").onclick = previous;
find("next", "button").onclick = () => step(1);
queueToggle.onclick = () => {
  panel.hidden = !panel.hidden;
  queueToggle.setAttribute("aria-expanded", String(!panel.hidden));
  showQueue();
  revealCurrent();
};
find("dismiss", "button").onclick = () => update({ alert: "" });
audio.addEventListener("timeupdate", showPosition);

/** @type {[MediaSessionAction, MediaSessionActionHandler][]} */
const MEDIA_KEYS = [
  ["play", () => update({ isPlaying: true })],
  ["pause", () => update({ isPlaying: false })],
  ["stop", () => update({ isPlaying: false })],
  ["previoustrack", previous],
  ["nexttrack", () => step(1)],
  ["seekto", ({ seekTime }) => seekTo(seekTime || 0)],
  ["seekbackward", ({ seekOffset }) => seekTo(position() - (seekOffset || 10))],
  ["seekforward", ({ seekOffset }) => seekTo(position() + (seekOffset || 10))],
];
for (const [action, handle] of MEDIA_KEYS) navigator.mediaSession.setActionHandler(action, handle);

watch(() => [currentSong()], showSong);
watch(() => [state.queue.turn, currentSong()], showPosition);
watch(() => [state.queue.songs, state.queue.index], showQueue);
watch(() => [currentSong()], revealCurrent);
watch(() => [state.isPlaying], () => {
  find("toggle", "button").classList.toggle("sounding", state.isPlaying);
  navigator.mediaSession.playbackState = state.isPlaying ? "playing" : "paused";
});
watch(() => [state.alert], () => {
  find("alert", "div").hidden = !state.alert;
  find("alert-text", "span").textContent = state.alert;
});
