import { call, post, seedOf } from "./api.js";
import { attempts, clock, find, make, tell, tracksCounted } from "./dom.js";
import { searchOptions } from "./filters.js";
import { rowsOf } from "./rows.js";
import { chosen, seedEvents } from "./seeds.js";

const note = find("playlist-note", "p");
const download = find("download", "button");
const pathButton = find("make-path", "button");
const beginBuilding = attempts();

/** @type {Track[]} */
let tracks = [];

export function showSeeds() {
  for (const name of ["liked", "disliked"]) {
    const songs = chosen(name === "liked");
    find(name, "ol").replaceChildren(...rowsOf(songs));
    find(`${name}-note`, "p").hidden = songs.length > 0;
  }
  const likedCount = chosen(true).length;
  find("seed-count", "span").textContent = String(likedCount + chosen(false).length || "");
  find("make-playlist", "button").disabled = likedCount < 1;
  pathButton.disabled = likedCount < 2;
}

/**
 * @param {boolean} isPath
 * @param {number} count
 * @returns {Promise<{tracks: Track[]}>}
 */
function ask(isPath, count) {
  const options = searchOptions();
  const [seeds, unlike] = [true, false].map((isLiked) => chosen(isLiked).map((song) => seedOf(song, options.kind)));
  return isPath
    ? call("Path", { ...options, from: seeds[0], to: seeds[seeds.length - 1], count })
    : call("Playlist", { query: { ...options, seeds, unlike, k: count }, withSeeds: true });
}

find("build", "form").onsubmit = async (event) => {
  event.preventDefault();
  const isLatest = beginBuilding();
  const count = find("count", "input").valueAsNumber;
  tell(note, "Building…");
  const answer = await ask(event.submitter === pathButton, count).catch((/** @type {Error} */ error) => error);
  if (!isLatest()) return;
  tracks = answer instanceof Error ? [] : answer.tracks;
  find("playlist", "ol").replaceChildren(...rowsOf(tracks));
  download.hidden = tracks.length === 0;
  const seconds = tracks.reduce((sum, track) => sum + track.durationSeconds, 0);
  const shortfall = tracks.length < count ? ". No further track fits the filters and the spacing of artists." : "";
  tell(note, answer instanceof Error ? answer : `${tracksCounted(tracks.length)}, ${clock(seconds)}${shortfall}`);
};

download.onclick = async () => {
  try {
    const file = await (await post("m3u", { tracks })).blob();
    make("a", { href: URL.createObjectURL(file), download: "akin.m3u8" }).click();
  } catch (error) {
    tell(note, error);
  }
};

seedEvents.addEventListener("change", showSeeds);
