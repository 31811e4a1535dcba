// The song in the address: what it is, and what sounds like it.

import { keepPlace, leadTo } from "./address.js";
import { call } from "./api.js";
import { colourOf, genreBadge, GREY } from "./colours.js";
import { attempts, bar, button, clock, find, make, sentence, tell } from "./dom.js";
import { searchOptions } from "./filters.js";
import { groupSubjects, markButtons, songSubject } from "./marks.js";
import { playFrom, preview } from "./queue.js";
import { playButton, rowsOf } from "./rows.js";
import { coverOf, seedOf, titleOf, traitsOf } from "./songs.js";
import { state, watch } from "./store.js";

const NEIGHBOUR_COUNT = 15;

const panel = find("detail", "section");
const place = keepPlace(panel);
const beginShowing = attempts();
/** @type {Map<string, Classification>} Each takes an upload of its song. */
const timelines = new Map();
let refreshNeighbours = async () => {};

/** Only a narrow screen shows it, where the song takes the place of the list. */
function backLink() {
  return leadTo(make("a", { class: "back" }, "‹ Library"), { songId: "" });
}

/**
 * @param {string} heading
 * @param {string} text
 * @param {Node[]} more
 */
function showMessage(heading, text, ...more) {
  refreshNeighbours = async () => {};
  panel.replaceChildren(backLink(), make("div", { class: "empty", role: "status" },
    make("h2", {}, heading), make("p", { class: "note" }, text), ...more));
}

/**
 * Fills a part of the panel when its answer comes, or says why none did.
 * @param {HTMLElement} part
 * @param {() => Promise<Node[]>} load
 */
async function fill(part, load) {
  const note = make("p", { class: "note" }, "Listening…");
  part.replaceChildren(note);
  try {
    const nodes = await load();
    if (note.parentNode) part.replaceChildren(...nodes);
  } catch (error) {
    tell(note, error);
  }
}

/** @param {Song} song */
async function genresOf(song) {
  /** @type {Classification} */
  const answer = song.heard || await call("v1/Classify", { trackId: song.id });
  const cells = answer.genres.slice(0, 4).flatMap(({ name, probability }) => [
    genreBadge(name, true),
    bar(probability, colourOf(name)),
    make("span", { class: "time" }, `${Math.round(100 * probability)}%`),
  ]);
  const doubt = answer.musicProbability <= 0.5 ? "This is probably not music." : "The model is unsure of this one.";
  return [make("div", { class: "genres" }, ...cells), make("p", { class: "note" }, answer.unsure ? doubt : "")];
}

/** @param {Song} song */
async function timelineOf(song) {
  /** @type {Classification} */
  const answer = song.heard || timelines.get(song.id) || await call(`page/timeline/${song.id}`, undefined);
  timelines.set(song.id, answer);
  const genreOf = (/** @type {Moment} */ moment) => (moment.genres.length > 0 ? moment.genres[0].name : "");
  const buttons = answer.timeline.map((moment) => {
    const seconds = moment.startSeconds - song.startSeconds;
    const label = `${clock(seconds)} ${genreOf(moment) || "silence"}${moment.unsure ? ", unsure" : ""}`;
    const part = button("", { title: label, "aria-label": `Play from ${label}`, tabindex: "-1" },
      () => preview(song, seconds));
    part.classList.toggle("unsure", moment.unsure);
    part.style.flexGrow = String(moment.endSeconds - moment.startSeconds);
    part.style.background = colourOf(genreOf(moment));
    return part;
  });
  const legend = [...new Set(answer.timeline.map(genreOf))]
    .map((name) => make("li", {}, name ? genreBadge(name, true) : genreBadge("silence", false, GREY)));
  if (answer.timeline.some((moment) => moment.unsure)) legend.push(make("li", { class: "time" }, "faint where unsure"));
  return [make("div", { class: "timeline" }, ...buttons), make("ul", { class: "legend" }, ...legend)];
}

/** @param {Song} song */
async function neighboursOf(song) {
  const options = searchOptions(state.filters);
  const seeds = [seedOf(song, options.kind)];
  /** @type {{neighbours: {track: Track, similarity: number}[]}} */
  const { neighbours } = await call("v1/Similar", { ...options, seeds, k: NEIGHBOUR_COUNT });
  if (neighbours.length === 0) {
    const isFiltered = Object.keys(state.filters).length > 0;
    const cause = isFiltered ? "No track passes the filters." : "The library has no other track yet.";
    return [make("p", { class: "note" }, cause)];
  }
  const tracks = neighbours.map((found) => found.track);
  const rows = rowsOf(tracks, { similarities: neighbours.map((found) => found.similarity) });
  const remark = "The order also allows for tracks that are near to everything, so it may differ from the scores'.";
  return [
    button("Play all", { id: "play-neighbours", class: "beside-heading" }, () => playFrom(tracks, 0)),
    make("ol", { id: "neighbours", class: "tracks" }, ...rows),
    make("p", { class: "note" }, remark),
  ];
}

/** @param {Song} song */
function headOf(song) {
  const facts = [song.year || "", clock(song.durationSeconds), ...traitsOf(song)];
  const isTagged = song.genre !== "" && song.genre !== song.acceptedGenre;
  const groups = groupSubjects(song).map((subject) => make("li", {},
    make("small", {}, subject.group || ""), make("span", {}, subject.name), markButtons(subject)));
  return [
    make("div", { class: "heading" },
      coverOf(song),
      playButton(song),
      make("div", { class: "names" },
        make("h2", {}, titleOf(song)),
        make("p", { class: "note" }, [song.heard ? song.artist : "", ...facts].filter(Boolean).join(" · "),
          ...(isTagged ? [" ", genreBadge(song.genre, false)] : []))),
      markButtons(songSubject(song))),
    make("ul", { class: "groups" }, ...groups),
  ];
}

/** @param {Song} song */
async function showSong(song) {
  const [genres, timeline, neighbours] = [make("div"), make("div"), make("div")];
  panel.replaceChildren(backLink(), ...headOf(song),
    make("h3", {}, "Predicted genre"), genres, timeline, make("h3", {}, "Sounds like"), neighbours);
  refreshNeighbours = () => fill(neighbours, () => neighboursOf(song));
  const quick = [fill(genres, () => genresOf(song)), refreshNeighbours()];
  fill(timeline, () => timelineOf(song));
  await Promise.all(quick);
}

/** @param {Upload} upload */
function showUpload({ name, sentShare, failure }) {
  if (failure) showMessage(`${name} cannot be used`, failure);
  else if (sentShare < 1) showMessage("Sending…", name, make("progress", { id: "sent", value: String(sentShare) }));
  else showMessage("Listening…", name, make("progress", { id: "sent" }));
}

async function show() {
  const isLatest = beginShowing();
  const id = state.route.songId;
  place.unsettle();
  if (state.upload && state.upload.id === id) return showUpload(state.upload);
  if (!/^\d{1,18}$/.test(id) && !state.dropped[id]) {
    return showMessage("What does it sound like?",
      "Choose a song from the library, or drop an audio file on this page, to see its genre and its neighbours.");
  }
  try {
    const song = state.dropped[id] || await call("v1/GetTrack", { id });
    if (isLatest()) await showSong(song);
    if (isLatest()) place.settle();
  } catch (error) {
    if (isLatest()) showMessage("That song cannot be shown", sentence(error));
  }
}

const ownUpload = () => (state.upload && state.upload.id === state.route.songId ? state.upload : null);
// Colours need the model's genres.
watch(() => [state.route.songId, ownUpload(), state.recoveries, state.info === null], () => state.info && show());
watch(() => [state.filters], () => refreshNeighbours());
watch(() => [state.route], place.restore);
