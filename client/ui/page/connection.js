// Keeps an eye on the server: whether it answers, and whether the marked songs are still there.

import { call, post } from "./api.js";
import { find, sentence } from "./dom.js";
import { state, update, watch } from "./store.js";

const PAUSE_MS = 5000;
const PAUSE_IN_OUTAGE_MS = 1000;

let timer = 0;

async function look() {
  clearTimeout(timer);
  if (!document.hidden || state.outage || !state.info) {
    try {
      /** @type {Info} */
      const info = JSON.parse(await post("v1/GetInfo", {}));
      if (state.outage) update({ outage: "", recoveries: state.recoveries + 1 });
      if (JSON.stringify(info) !== JSON.stringify(state.info)) update({ info });
    } catch (error) {
      if (!state.outage) update({ outage: sentence(error).slice(0, -1) });
    }
  }
  clearTimeout(timer);
  timer = setTimeout(look, state.outage ? PAUSE_IN_OUTAGE_MS : PAUSE_MS);
}

/** Finds which marked songs the library no longer has. */
export async function checkMarks() {
  const ids = state.marks.flatMap((mark) => (mark.song && !mark.song.heard ? [mark.song.id] : []));
  /** @type {{tracks: Track[]}} */
  const { tracks } = ids.length === 0 ? { tracks: [] } : await call("v1/ListTracks", { ids });
  const goneIds = ids.filter((id) => !tracks.some((track) => track.id === id));
  if (String(goneIds) !== String(state.goneIds)) update({ goneIds });
}

watch(() => [state.outage], () => {
  const notice = find("outage", "p");
  notice.textContent = `${sentence(state.outage)} The page goes on by itself when it is back.`;
  notice.hidden = !state.outage;
  look();
});

watch(() => [state.info], () => {
  const text = state.info ? state.info.modelAdvice : "";
  const advice = find("advice", "p");
  advice.textContent = text.replace(/`(.*?)`/g, "“$1”");
  advice.hidden = !text;
  // An outage is told above.
  if (state.info) checkMarks().catch(() => {});
});

document.addEventListener("visibilitychange", look);
