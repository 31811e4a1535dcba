// How a song is named and shown.

import { leadTo } from "./address.js";
import { genreBadge } from "./colours.js";
import { make } from "./dom.js";

/** @param {Song} song */
export function fileNameOf(song) {
  const name = song.uri.slice(song.uri.lastIndexOf("/") + 1);
  try {
    return decodeURIComponent(name);
  } catch (notUtf8) {
    return name;
  }
}

/** @param {Song} song */
export function titleOf(song) {
  return song.title || fileNameOf(song);
}

/**
 * Its tag, or else its prediction; none if it has neither. An accepted prediction is still one.
 * @param {Song} song
 */
export function badgesOf(song) {
  const genre = song.genre || song.predictedGenre;
  return genre ? [genreBadge(genre, !song.genre || song.genre === song.acceptedGenre)] : [];
}

/** @param {Song} song */
export function traitsOf(song) {
  return [song.bpm ? `${Math.round(song.bpm)} bpm` : "", song.key, song.mood].filter(Boolean);
}

/**
 * Its title over its artist and genre, as a link to its neighbours.
 * @param {Song} song
 */
export function namesOf(song) {
  const link = make("a", { class: "names" },
    make("span", { class: "title" }, titleOf(song)),
    make("small", {}, make("span", { class: "artist" }, song.artist), ...badgesOf(song)));
  return leadTo(link, { view: "explore", songId: song.id });
}

/**
 * It stays hidden unless the song's folder has one.
 * @param {Song} song
 */
export function coverOf(song) {
  const picture = make("img", { class: "cover", alt: "", hidden: "" });
  picture.onload = () => {
    picture.hidden = false;
  };
  if (!song.heard) picture.src = `cover/${song.id}`;
  return picture;
}

/**
 * @param {Song} song
 * @param {string} kind
 */
export function seedOf(song, kind) {
  if (!song.heard) return { trackId: song.id };
  return { description: song.heard.descriptions.find((description) => description.kind === kind) };
}
