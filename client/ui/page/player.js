// The audio element, which follows the queue and `isPlaying`.

import { failureOf } from "./api.js";
import { find, sentence } from "./dom.js";
import { currentSong, step } from "./queue.js";
import { fileNameOf, titleOf } from "./songs.js";
import { keep, state, update, watch } from "./store.js";

// Previous goes to the start of a song that has played for longer.
const RESTART_SECONDS = 3;

export const audio = find("audio", "audio");

/** @type {Map<string, string>} Where the files that were dropped since the page loaded can be heard. */
export const droppedUrls = new Map();

/** @type {Song | undefined} The one that the element has. */
let loaded;
let loadedTurn = state.queue.turn;
let awaitsServer = false;

/** From the start of the current song. */
export function position() {
  const isReady = loaded !== undefined && loadedTurn === state.queue.turn && audio.readyState > 0;
  return loaded && isReady ? Math.max(0, audio.currentTime - loaded.startSeconds) : state.queue.startSeconds;
}

/** @param {number} seconds */
export function seekTo(seconds) {
  const song = currentSong();
  if (!song) return;
  const startSeconds = Math.max(0, Math.min(seconds, song.durationSeconds));
  if (startSeconds === song.durationSeconds) step(1);
  else update({ queue: { ...state.queue, startSeconds, turn: (state.queue.turn || 0) + 1 } });
}

export function previous() {
  step(position() > RESTART_SECONDS ? 0 : -1);
}

/**
 * Says why, and goes on with the next.
 * @param {Song} song
 * @param {string} cause
 */
function giveUp(song, cause) {
  update({ alert: `Cannot play “${titleOf(song)}”. ${cause}` });
  loaded = undefined;
  step(1);
}

function follow() {
  const song = currentSong();
  if (!song || !state.isPlaying) audio.pause();
  if (!song || (!state.isPlaying && !loaded)) return;
  const isLoaded = loaded !== undefined && loaded.id === song.id && !audio.error;
  if (!isLoaded) {
    const url = song.heard ? droppedUrls.get(song.id) : `audio/${song.id}`;
    if (!url) return giveUp(song, "Drop its file on the page again.");
    audio.src = url;
  }
  if (!isLoaded || loadedTurn !== state.queue.turn) audio.currentTime = song.startSeconds + state.queue.startSeconds;
  [loaded, loadedTurn, awaitsServer] = [song, state.queue.turn, false];
  // Any other failure also arrives as the element's error event.
  const onRefused = (/** @type {Error} */ error) => error.name === "NotAllowedError" && update({ isPlaying: false });
  if (state.isPlaying) audio.play().catch(onRefused);
}

/** The element does not say whether it was refused its file or cannot decode it. Null for the latter. */
async function refusalOfFile() {
  const response = await fetch(audio.src, { headers: { Range: "bytes=0-0" } }).catch(() => null);
  if (!response) return failureOf(0, "");
  return response.ok ? null : failureOf(response.status, await response.text());
}

async function onFailure() {
  const [song, turn, seconds] = [loaded, loadedTurn, position()];
  if (!song) return;
  const refusal = song.heard ? null : await refusalOfFile();
  if (turn !== state.queue.turn) return;
  if (refusal && state.outage) {
    awaitsServer = true;
    update({ queue: { ...state.queue, startSeconds: seconds } });
  } else if (state.isPlaying) {
    giveUp(song, refusal ? sentence(refusal) : `This browser cannot play the format of ${fileNameOf(song)}.`);
  }
}

/** Once for each turn, however many events tell of it. */
function onEnd() {
  if (loadedTurn === state.queue.turn && state.isPlaying) step(1);
}

audio.onerror = onFailure;
audio.onended = onEnd;
audio.addEventListener("timeupdate", () => {
  if (loaded && loaded.cutNumber > 0 && position() >= loaded.durationSeconds) onEnd();
});
// The system pauses it too, as when headphones are pulled out.
audio.onpause = () => {
  if (audio.paused && !audio.ended && !audio.error && audio.readyState > 0) update({ isPlaying: false });
};

watch(() => [state.queue.turn, state.isPlaying], follow);
watch(() => [state.recoveries], () => awaitsServer && follow());
addEventListener("pagehide", () => keep({ queue: { ...state.queue, startSeconds: position() } }));
