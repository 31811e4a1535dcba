// All that the page knows, apart from the server's answers. Its parts are replaced, never changed,
// and what is on screen follows from them.

const STORAGE_KEY = "akin-1";

/** @type {KeptState} What outlasts a reload. */
const KEPT = {
  filters: {},
  marks: [],
  area: [],
  mix: { shape: "mix", count: "25", variety: "0", order: "NEAREST" },
  randomSeed: 1,
  built: null,
  queue: { songs: [], index: -1, startSeconds: 0 },
  dropped: {},
};

/** @returns {Partial<KeptState>} */
function readKept() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY) || "{}");
  } catch (unavailable) {
    return {};
  }
}

/** @type {State} */
export const state = {
  ...KEPT,
  ...readKept(),
  route: { view: "explore", songId: "", query: "", mapQuery: "", shownCount: 0 },
  info: null,
  outage: "",
  recoveries: 0,
  goneIds: [],
  upload: null,
  isPlaying: false,
  alert: "",
};

/** @type {{read: () => unknown[], seen: unknown[] | null, show: () => void}[]} */
const watchers = [];
let isDue = false;

function notify() {
  isDue = false;
  for (const watcher of watchers) {
    const [before, now] = [watcher.seen, watcher.read()];
    watcher.seen = now;
    if (!before || now.some((value, index) => value !== before[index])) watcher.show();
  }
}

/**
 * Views follow once the present task is done.
 * @param {Partial<State>} parts
 */
export function update(parts) {
  Object.assign(state, parts);
  if (!isDue) queueMicrotask(notify);
  isDue = true;
}

/**
 * Calls `show` at the start, and whenever one of the values that `read` gives is another.
 * @param {() => unknown[]} read
 * @param {() => void} show
 */
export function watch(read, show) {
  watchers.push({ read, seen: null, show });
  update({});
}

/** @param {Partial<KeptState>} instead Of what the state has. */
export function keep(instead = {}) {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ ...Object.fromEntries(keptEntries()), ...instead }));
  } catch (unavailable) {
    // Without storage, only a reload loses it.
  }
}

function keptEntries() {
  return Object.entries(state).filter(([name]) => name in KEPT);
}

watch(() => keptEntries().map(([, value]) => value), keep);
