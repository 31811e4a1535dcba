// Songs, albums and artists that a playlist is to be like, or unlike.

import { button, make } from "./dom.js";
import { seedOf, titleOf } from "./songs.js";
import { state, update, watch } from "./store.js";

// The server takes so many of each kind.
const MOST_MARKS = 100;

/**
 * @param {Song} song
 * @returns {Subject}
 */
export function songSubject(song) {
  return { key: `song ${song.id}`, name: titleOf(song), song };
}

/**
 * Its album and its artists, as far as its tags tell them.
 * @param {Song} song
 * @returns {Subject[]}
 */
export function groupSubjects(song) {
  const by = song.albumArtist ? { albumArtists: [song.albumArtist] } : { artists: song.artists.slice(0, 1) };
  const album = { group: "album", name: song.album, criteria: { albums: [song.album], ...by } };
  const artists = song.artists.map((name) => ({ group: "artist", name, criteria: { artists: [name] } }));
  return [...artists, album].filter(({ name }) => name && !song.heard)
    .map((subject) => ({ ...subject, key: JSON.stringify(subject.criteria) }));
}

/**
 * @param {Subject} subject
 * @param {string} kind
 */
export function seedOfSubject(subject, kind) {
  return subject.song ? seedOf(subject.song, kind) : { group: { criteria: subject.criteria } };
}

/** @param {Subject} subject */
export function isGone(subject) {
  return subject.song !== undefined && state.goneIds.includes(subject.song.id);
}

/**
 * @param {string | null} key
 * @param {boolean} isLiked
 */
function isMarked(key, isLiked) {
  return state.marks.some((mark) => mark.key === key && mark.isLiked === isLiked);
}

/**
 * @param {Subject} subject
 * @param {boolean} isLiked
 */
function toggleMark(subject, isLiked) {
  const marks = state.marks.filter((mark) => mark.key !== subject.key);
  if (!isMarked(subject.key, isLiked)) marks.push({ ...subject, isLiked });
  if (marks.length > MOST_MARKS) update({ alert: `Up to ${MOST_MARKS} can be marked.` });
  else update({ marks, area: [] });
}

/** @param {Subject} subject */
export function markButtons(subject) {
  const buttons = [true, false].map((isLiked) => {
    const meaning = isLiked ? "More like" : "Less like";
    return button(isLiked ? "+" : "−", {
      class: isLiked ? "like" : "dislike",
      title: `${meaning} this in the playlist`,
      "aria-label": `${meaning} ${subject.name}`,
      "aria-pressed": String(isMarked(subject.key, isLiked)),
      "data-subject": subject.key,
    }, () => toggleMark(subject, isLiked));
  });
  return make("div", { class: "marks" }, ...buttons);
}

watch(() => [state.marks], () => {
  for (const each of document.querySelectorAll(".marks button")) {
    each.setAttribute("aria-pressed", String(isMarked(each.getAttribute("data-subject"), each.matches(".like"))));
  }
});
