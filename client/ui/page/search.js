// The library's list, for the words in the address.

import { amend, keepPlace } from "./address.js";
import { call } from "./api.js";
import { attempts, find, tell } from "./dom.js";
import { rowsOf } from "./rows.js";
import { state, watch } from "./store.js";

const STEP = 50;
const MOST_ON_A_PAGE = 1000;
const TYPING_PAUSE_MS = 200;

const input = find("search", "input");
const results = find("results", "ol");
const note = find("results-note", "p");
const more = find("more", "button");
const place = keepPlace(find("library", "section"));
const beginSearch = attempts();

let typingTimer = 0;
/** @type {Promise<void>} Of the latest search. */
let shown = Promise.resolve();

async function show() {
  const isLatest = beginSearch();
  const { query, shownCount } = state.route;
  const wanted = Math.max(shownCount, STEP);
  place.unsettle();
  /** @type {Track[]} */
  const tracks = [];
  let pageToken = "";
  try {
    do {
      const pageSize = Math.min(wanted - tracks.length, MOST_ON_A_PAGE);
      const page = await call("v1/ListTracks", { text: query, bestFirst: true, pageSize, pageToken });
      tracks.push(...page.tracks);
      pageToken = page.nextPageToken;
    } while (pageToken && tracks.length < wanted && isLatest());
  } catch (error) {
    if (isLatest()) tell(note, error);
    if (isLatest() && results.dataset.query !== query) results.replaceChildren();
    return;
  }
  if (!isLatest()) return;
  results.replaceChildren(...rowsOf(tracks));
  results.dataset.query = query;
  more.hidden = !pageToken;
  more.onclick = () => amend({ shownCount: wanted + STEP });
  const emptiness = query
    ? `No title, artist or album has “${query}”.`
    : "The library is empty. In a terminal, run: akin add ~/Music";
  tell(note, tracks.length > 0 ? "" : emptiness);
  place.settle();
}

function takeWords() {
  clearTimeout(typingTimer);
  if (input.value.trim() !== state.route.query) amend({ query: input.value.trim(), shownCount: 0 });
}

input.oninput = () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(takeWords, TYPING_PAUSE_MS);
};
input.addEventListener("blur", takeWords);
// These keys mean the results of what has been typed, which may not have come yet.
input.addEventListener("keydown", async (event) => {
  if ((event.key !== "Enter" && event.key !== "ArrowDown") || event.isComposing) return;
  event.preventDefault();
  const typed = input.value;
  takeWords();
  // The store tells its watchers first.
  await null;
  await shown;
  const first = results.querySelector("a");
  if (!first || input.value !== typed) return;
  if (event.key === "Enter") first.click();
  else first.focus();
});

watch(() => [state.route.query], () => {
  if (input.value.trim() !== state.route.query) input.value = state.route.query;
});
const isEmpty = () => state.info !== null && state.info.trackCount === "0";
watch(() => [state.route.query, state.route.shownCount, state.recoveries, isEmpty()], () => {
  shown = show();
});
watch(() => [state.route], place.restore);
