import { call, seedOf, titleOf } from "./api.js";
import { colourOf, legendEntry } from "./colours.js";
import { attempts, bar, clock, find, make, sentence, tell } from "./dom.js";
import { activeFilterCount, filterEvents, searchOptions } from "./filters.js";
import { play, playButton } from "./player.js";
import { rowsOf } from "./rows.js";
import { markButtons } from "./seeds.js";

const NEIGHBOUR_COUNT = 15;

const panel = find("detail", "section");
const beginShowing = attempts();
/** @type {Map<string, Song>} */
const droppedSongs = new Map();
/** @type {() => void} */
let refreshNeighbours = () => {};

/**
 * @param {string} heading
 * @param {string} text
 */
function showMessage(heading, text) {
  panel.replaceChildren(
    make("div", { class: "empty", role: "status" }, make("h2", {}, heading), make("p", { class: "note" }, text)));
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
  const answer = song.dropped ? song.dropped.classification : await call("Classify", { trackId: song.id });
  const cells = answer.genres.slice(0, 4).flatMap(({ name, probability }) => [
    make("span", {}, name),
    bar(probability, colourOf(name)),
    make("span", { class: "time" }, `${Math.round(100 * probability)}%`),
  ]);
  const doubt = answer.musicProbability <= 0.5 ? "This is probably not music." : "The model is unsure of this one.";
  return [make("div", { class: "genres" }, ...cells), make("p", { class: "note" }, answer.unsure ? doubt : "")];
}

/** @param {Song} song */
async function timelineOf(song) {
  /** @type {Classification} */
  const answer = song.dropped ? song.dropped.classification : await call(`timeline/${song.id}`);
  const genreOf = (/** @type {Moment} */ moment) => (moment.genres.length > 0 ? moment.genres[0].name : "silence");
  const buttons = answer.timeline.map((moment) => {
    const fromSeconds = moment.startSeconds - song.startSeconds;
    const label = `${clock(fromSeconds)} ${genreOf(moment)}${moment.unsure ? ", unsure" : ""}`;
    const button = make("button", { title: label, "aria-label": `Play from ${label}`, tabindex: "-1" });
    button.classList.toggle("unsure", moment.unsure);
    button.style.flexGrow = String(moment.endSeconds - moment.startSeconds);
    button.style.background = colourOf(genreOf(moment));
    button.onclick = () => play(song, [], fromSeconds);
    return button;
  });
  const legend = [...new Set(answer.timeline.map(genreOf))].map((name) => legendEntry(name, colourOf(name)));
  if (answer.timeline.some((moment) => moment.unsure)) legend.push(make("li", { class: "time" }, "faint where unsure"));
  return [make("div", { class: "timeline" }, ...buttons), make("ul", { class: "legend" }, ...legend)];
}

/** @param {Song} song */
async function neighboursOf(song) {
  const options = searchOptions();
  /** @type {{neighbours: {track: Track, similarity: number}[]}} */
  const { neighbours } = await call("Similar", { ...options, seeds: [seedOf(song, options.kind)], k: NEIGHBOUR_COUNT });
  if (neighbours.length === 0) {
    const cause = activeFilterCount() > 0 ? "No track passes the filters." : "The library has no other track yet.";
    return [make("p", { class: "note" }, cause)];
  }
  const rows = rowsOf(neighbours.map((found) => found.track), neighbours.map((found) => found.similarity));
  const remark = "The order also allows for tracks that are near to everything, so it may differ from the scores'.";
  return [make("ol", { id: "neighbours", class: "tracks" }, ...rows), make("p", { class: "note" }, remark)];
}

/** @param {Song} song */
function show(song) {
  const about = [song.artist, song.album, song.year || "", song.genre, clock(song.durationSeconds)];
  const [genres, timeline, neighbours] = [make("div"), make("div"), make("div")];
  panel.replaceChildren(
    make("div", { class: "heading" },
      playButton(song),
      make("div", { class: "names" },
        make("h2", {}, titleOf(song)),
        make("p", { class: "note" }, about.filter(Boolean).join(" · "))),
      markButtons(song)),
    make("h3", {}, "Genre"), genres,
    make("h3", {}, "Genre over time"), timeline,
    make("h3", {}, "Sounds like"), neighbours);
  panel.scrollTop = 0;
  panel.focus();
  refreshNeighbours = () => fill(neighbours, () => neighboursOf(song));
  fill(genres, () => genresOf(song));
  refreshNeighbours();
  fill(timeline, () => timelineOf(song));
}

/** @param {string} id Empty for none. */
export async function showSong(id) {
  const isLatest = beginShowing();
  if (!id || (id.startsWith("file") && !droppedSongs.has(id))) {
    showMessage("What does it sound like?",
      "Choose a song from the library, or drop an audio file on this page, to see its genre and its neighbours.");
    return;
  }
  try {
    const song = droppedSongs.get(id) || await call("GetTrack", { id });
    if (isLatest()) show(song);
  } catch (error) {
    if (isLatest()) showMessage("That song cannot be shown", sentence(error));
  }
}

/**
 * Analyses a file without storing it.
 * @param {File} file
 * @returns {Promise<string>} Its id; empty if it failed or another song was chosen meanwhile.
 */
export async function hearFile(file) {
  const isLatest = beginShowing();
  showMessage("Listening…", file.name);
  try {
    const classification = await call("ClassifyAudio?timeline=true&describe=true", file);
    const descriptions = Object.fromEntries(classification.descriptions.map((/** @type {any} */ d) => [d.kind, d]));
    const id = `file${droppedSongs.size + 1}`;
    droppedSongs.set(id, {
      id,
      uri: encodeURIComponent(file.name),
      title: "",
      artist: descriptions.DESCRIPTOR_DEFAULT.artist,
      album: "",
      genre: "",
      predictedGenre: "",
      year: 0,
      durationSeconds: classification.timeline[classification.timeline.length - 1].endSeconds,
      startSeconds: 0,
      cutNumber: 0,
      dropped: { url: URL.createObjectURL(file), descriptions, classification },
    });
    return isLatest() ? id : "";
  } catch (error) {
    if (isLatest()) showMessage(`${file.name} cannot be used`, sentence(error));
    return "";
  }
}

filterEvents.addEventListener("change", () => refreshNeighbours());
