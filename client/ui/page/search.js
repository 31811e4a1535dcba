import { call } from "./api.js";
import { attempts, find, tell } from "./dom.js";
import { rowsOf } from "./rows.js";

const PAGE_SIZE = 50;
const TYPING_PAUSE_MS = 200;

const input = find("search", "input");
const results = find("results", "ol");
const note = find("results-note", "p");
const more = find("more", "button");
const beginSearch = attempts();

/** @param {string} pageToken Empty to start afresh. */
export async function search(pageToken = "") {
  const isLatest = beginSearch();
  const text = input.value.trim();
  more.hidden = true;
  try {
    const page = await call("ListTracks", { text, bestFirst: true, pageSize: PAGE_SIZE, pageToken });
    if (!isLatest()) return;
    if (!pageToken) results.replaceChildren();
    results.append(...rowsOf(page.tracks));
    more.hidden = !page.nextPageToken;
    more.onclick = () => search(page.nextPageToken);
    const emptiness = text
      ? `No title, artist or album has “${text}”.`
      : "The library is empty. In a terminal, run: akin add ~/Music";
    tell(note, results.children.length > 0 ? "" : emptiness);
  } catch (error) {
    if (isLatest()) tell(note, error);
  }
}

let timer = 0;
input.oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(search, TYPING_PAUSE_MS);
};
input.addEventListener("keydown", (event) => {
  const first = results.querySelector("a");
  if (!first || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
  event.preventDefault();
  event.stopPropagation();
  first.focus();
});
