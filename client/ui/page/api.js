import { find, tell } from "./dom.js";

let running = 0;

/**
 * Shows progress meanwhile, and throws an Error that is fit to show.
 * @param {string} name
 * @param {object | Blob} body
 * @returns {Promise<Response>}
 */
export async function post(name, body) {
  const busy = find("busy", "progress");
  running += 1;
  busy.hidden = false;
  try {
    const isFile = body instanceof Blob;
    const response = await fetch(/^[A-Z]/.test(name) ? `v1/${name}` : `page/${name}`, {
      method: "POST",
      headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
      body: isFile ? body : JSON.stringify(body),
    }).catch(() => {
      throw new Error("nothing answers. Check that `akin ui` is still running");
    });
    if (!response.ok) throw new Error((await response.json()).error.message);
    return response;
  } finally {
    running -= 1;
    busy.hidden = running === 0;
  }
}

/**
 * @param {string} name
 * @param {object | Blob} body
 * @returns {Promise<any>}
 */
export async function call(name, body = {}) {
  const answer = await (await post(name, body)).json();
  if (answer.damage) {
    const notice = find("damage", "p");
    tell(notice, new Error(answer.damage));
    notice.hidden = false;
  }
  return answer;
}

/**
 * @param {Song} song
 * @param {string} kind
 */
export function seedOf(song, kind) {
  return song.dropped ? { description: song.dropped.descriptions[kind] } : { trackId: song.id };
}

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
