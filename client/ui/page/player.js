import { fileNameOf, titleOf } from "./api.js";
import { clock, find, make, sentence, warn } from "./dom.js";

const audio = find("audio", "audio");
const seek = find("seek", "input");

/** @type {Song | null} */
let current = null;
/** @type {Song[]} What plays when the current song ends. */
let upcoming = [];

function showState() {
  for (const button of document.querySelectorAll(".play")) {
    const isOwn = button.id === "toggle" || (current !== null && button.getAttribute("data-song") === current.id);
    button.classList.toggle("sounding", isOwn && !audio.paused && !audio.error);
  }
}

function resume() {
  // A failure also arrives as the element's error event.
  audio.play().catch(showState);
}

export function toggle() {
  if (!current) return;
  if (!audio.paused) {
    audio.pause();
    return;
  }
  if (hasEnded(current)) audio.currentTime = current.startSeconds;
  resume();
}

/**
 * @param {Song} song
 * @param {Song[]} following
 * @param {number} fromSeconds From the start of the song, which a cut has within its file.
 */
export function play(song, following = [], fromSeconds = 0) {
  if (!current || current.id !== song.id || audio.error) {
    audio.src = song.dropped ? song.dropped.url : `audio/${song.id}`;
  }
  current = song;
  upcoming = following;
  audio.currentTime = song.startSeconds + fromSeconds;
  warn("");
  find("player", "footer").hidden = false;
  const link = find("playing", "a");
  link.textContent = song.artist ? `${song.artist} – ${titleOf(song)}` : titleOf(song);
  link.href = `#explore/${song.id}`;
  seek.max = String(Math.ceil(song.durationSeconds));
  find("length", "span").textContent = clock(song.durationSeconds);
  showPosition(fromSeconds);
  resume();
}

/**
 * @param {Song} song
 * @param {Song[]} following
 */
export function playButton(song, following = []) {
  const label = `Play or pause ${titleOf(song)}`;
  const button = make("button", { class: "play", "data-song": song.id, "aria-label": label });
  const isCurrent = () => current !== null && current.id === song.id && !audio.error;
  button.classList.toggle("sounding", isCurrent() && !audio.paused);
  button.onclick = () => (isCurrent() ? toggle() : play(song, following));
  return button;
}

/** @param {number} seconds */
function showPosition(seconds) {
  seek.value = String(seconds);
  find("position", "span").textContent = clock(seconds);
}

/** @param {Song} song */
function hasEnded(song) {
  return audio.ended || (song.cutNumber > 0 && audio.currentTime >= song.startSeconds + song.durationSeconds);
}

function playNext() {
  if (upcoming.length > 0) play(upcoming[0], upcoming.slice(1));
  else audio.pause();
}

/**
 * The element does not say whether it was refused the file or cannot decode it.
 * @param {Song} song
 */
async function causeOfFailure(song) {
  if (!song.dropped) {
    const response = await fetch(audio.src, { headers: { Range: "bytes=0-0" } }).catch(() => null);
    if (!response) return "Check that `akin ui` is still running.";
    if (!response.ok) return sentence((await response.json()).error.message);
  }
  return `This browser cannot play the format of ${fileNameOf(song)}.`;
}

audio.onplay = audio.onpause = showState;
audio.onended = playNext;
audio.ontimeupdate = () => {
  if (!current) return;
  showPosition(audio.currentTime - current.startSeconds);
  if (!audio.paused && !audio.ended && hasEnded(current)) playNext();
};
audio.onerror = async () => {
  showState();
  const song = current;
  if (!song) return;
  const cause = await causeOfFailure(song);
  if (song === current) warn(`Cannot play “${titleOf(song)}”. ${cause}`);
};
seek.oninput = () => {
  if (current) audio.currentTime = current.startSeconds + seek.valueAsNumber;
};
find("toggle", "button").onclick = toggle;
