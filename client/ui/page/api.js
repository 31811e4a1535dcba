// The calls of akin.proto, which `akin ui` passes on, and its own under page/.

import { find, tell } from "./dom.js";
import { update } from "./store.js";

const UNAVAILABLE = 503;

let running = 0;

/** @param {number} change */
function countRunning(change) {
  running += change;
  find("busy", "progress").hidden = running === 0;
}

/**
 * Also tells the page of an outage.
 * @param {number} status 0 if nothing answered.
 * @param {string} body
 */
export function failureOf(status, body) {
  if (status !== 0 && status !== UNAVAILABLE) return new Error(JSON.parse(body).error.message);
  update({ outage: status === 0 ? "“akin ui” has stopped" : "the server does not answer" });
  return new Error("waiting for the server");
}

/**
 * Throws an Error that is fit to show.
 * @param {string} path
 * @param {object | Blob | undefined} body
 * @param {(share: number) => void} onSent Is told how much of the body has gone.
 * @returns {Promise<string>}
 */
export function post(path, body, onSent = () => {}) {
  return new Promise((resolve, reject) => {
    // Unlike fetch, this tells of an upload's progress.
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.upload.onprogress = (event) => onSent(event.loaded / event.total);
    request.onloadend = () => (request.status === 200
      ? resolve(request.responseText)
      : reject(failureOf(request.status, request.responseText)));
    request.send(body instanceof Blob ? body : JSON.stringify(body));
  });
}

/**
 * Shows that the page is busy meanwhile, and any damage that the answer tells of.
 * @param {Parameters<typeof post>} question
 * @returns {Promise<any>}
 */
export async function call(...question) {
  countRunning(1);
  const answer = JSON.parse(await post(...question).finally(() => countRunning(-1)));
  if (answer.damage) {
    const notice = find("damage", "p");
    tell(notice, new Error(answer.damage));
    notice.hidden = false;
  }
  return answer;
}
