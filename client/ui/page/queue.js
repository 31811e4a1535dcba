// The one queue. Only these change it, and the player follows.

import { state, update } from "./store.js";

// Of the songs that have played, so many stay for going back.
const MOST_BEHIND = 1000;

/** @returns {Song | undefined} */
export function currentSong() {
  return state.queue.songs[state.queue.index];
}

/**
 * Starts a song anew, even if it is the current one.
 * @param {Song[]} songs
 * @param {number} index
 * @param {number} startSeconds From the start of the song, which a cut has within its file.
 */
export function playFrom(songs, index, startSeconds = 0) {
  const dropped = Math.max(0, index - MOST_BEHIND);
  const turn = (state.queue.turn || 0) + 1;
  update({ queue: { songs: songs.slice(dropped), index: index - dropped, startSeconds, turn }, isPlaying: true });
}

export function togglePlaying() {
  if (currentSong()) update({ isPlaying: !state.isPlaying });
}

/** @param {Song} song */
export function isCurrent(song) {
  const current = currentSong();
  return current !== undefined && current.id === song.id;
}

/**
 * Plays a song now. What was to follow still does.
 * @param {Song} song
 * @param {number} startSeconds
 */
export function preview(song, startSeconds = 0) {
  const { songs, index } = state.queue;
  if (isCurrent(song)) playFrom(songs, index, startSeconds);
  else playFrom([...songs.slice(0, index + 1), song, ...songs.slice(index + 1)], index + 1, startSeconds);
}

/**
 * Makes a list the queue. A song of it that is playing already goes on.
 * @param {Song[]} songs
 * @param {number} index
 */
export function playList(songs, index) {
  const idsAfter = (/** @type {Song[]} */ list, /** @type {number} */ at) => list.slice(at).map(({ id }) => id).join();
  if (!isCurrent(songs[index])) playFrom(songs, index);
  else if (idsAfter(songs, index) === idsAfter(state.queue.songs, state.queue.index)) togglePlaying();
  else update({ queue: { ...state.queue, songs, index }, isPlaying: true });
}

/**
 * In the place of what was to follow the current song.
 * @param {Song[]} songs
 */
export function playNext(songs) {
  const played = state.queue.songs.slice(0, state.queue.index + 1);
  const rest = songs.filter((song) => !isCurrent(song));
  if (played.length === 0) playFrom(songs, 0);
  else update({ queue: { ...state.queue, songs: [...played, ...rest] } });
}

/**
 * Past the last song, it stops, and is ready to play that again.
 * @param {number} steps
 */
export function step(steps) {
  const { songs, index } = state.queue;
  if (songs.length === 0) return;
  playFrom(songs, Math.max(0, Math.min(index + steps, songs.length - 1)));
  if (index + steps >= songs.length) update({ isPlaying: false });
}

/** @param {number} place Not that of the current song. */
export function removeFromQueue(place) {
  const { songs, index } = state.queue;
  const others = songs.filter((song, at) => at !== place);
  update({ queue: { ...state.queue, songs: others, index: place < index ? index - 1 : index } });
}
