// The view, the song and the searches are in the address, as #/explore?song=17&q=miles. How far each
// list was opened and scrolled goes with that entry of the history. No element's id starts with a
// slash, so the browser jumps nowhere.

import { state, update } from "./store.js";

export const VIEWS = ["explore", "playlist", "map"];
const SAVING_PAUSE_MS = 150;

/** @type {Record<string, number>} By the element's id. */
let places = {};
let savingTimer = 0;

/** @param {Partial<Route>} changes */
export function addressOf(changes) {
  const { view, songId, query, mapQuery } = { ...state.route, ...changes };
  const parts = new URLSearchParams([["song", songId], ["q", query], ["find", mapQuery]].filter((part) => part[1]));
  return `#/${view}${String(parts) ? "?" : ""}${parts}`;
}

function save() {
  clearTimeout(savingTimer);
  history.replaceState({ places, shownCount: state.route.shownCount }, "", addressOf({}));
}

function read() {
  clearTimeout(savingTimer);
  const [path, search = ""] = location.hash.split("?");
  const parts = new URLSearchParams(search);
  const entry = history.state || { places: {}, shownCount: 0 };
  places = entry.places;
  update({
    route: {
      view: VIEWS.find((view) => path === `#/${view}`) || VIEWS[0],
      songId: parts.get("song") || "",
      query: parts.get("q") || "",
      mapQuery: parts.get("find") || "",
      shownCount: entry.shownCount,
    },
  });
}

/**
 * Changes this entry of the history.
 * @param {Partial<Route>} changes
 */
export function amend(changes) {
  if ("query" in changes) places = { ...places, library: 0 };
  update({ route: { ...state.route, ...changes } });
  save();
}

/**
 * Makes a new entry, so that Back returns.
 * @param {Partial<Route>} changes
 */
export function go(changes) {
  if (addressOf(changes) === addressOf({})) return;
  save();
  if ("songId" in changes) places = { ...places, detail: 0 };
  history.pushState(null, "", addressOf(changes));
  amend(changes);
}

/**
 * @param {HTMLAnchorElement} link
 * @param {Partial<Route>} changes
 */
export function leadTo(link, changes) {
  link.href = addressOf(changes);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return link;
}

/**
 * Remembers how far an element is scrolled. Tell it when its contents are about to be replaced, and
 * when they are whole or shown again.
 * @param {HTMLElement} element
 */
export function keepPlace(element) {
  let isSettled = false;
  const note = () => {
    if (!isSettled || element.clientHeight === 0) return;
    places = { ...places, [element.id]: element.scrollTop };
    clearTimeout(savingTimer);
    savingTimer = setTimeout(save, SAVING_PAUSE_MS);
  };
  element.addEventListener("scroll", note);
  // It may come before the event of the last scrolling.
  element.addEventListener("click", note, { capture: true });
  const restore = () => {
    if (isSettled) element.scrollTop = places[element.id] || 0;
  };
  return {
    restore,
    unsettle: () => {
      isSettled = false;
    },
    settle: () => {
      isSettled = true;
      restore();
    },
  };
}

addEventListener("popstate", read);
read();
