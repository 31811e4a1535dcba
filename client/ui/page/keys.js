// The keys that work everywhere.

import { go } from "./address.js";
import { find } from "./dom.js";
import { previous } from "./player.js";
import { step, togglePlaying } from "./queue.js";
import { state } from "./store.js";

const TAKES_TEXT = "select, input:not([type=range], [type=checkbox], [type=radio], [type=file])";
const TAKES_SPACE = "button, input:not([type=range])";

/**
 * Moves the focus to the same control in the row above or below.
 * @param {Element} focused
 * @param {boolean} isDown
 */
function stepFocus(focused, isDown) {
  const row = /** @type {Element} */ (focused.closest("li"));
  const other = isDown ? row.nextElementSibling : row.previousElementSibling;
  const target = other && other.querySelector(`.${focused.classList[0]}`);
  if (target instanceof HTMLElement) target.focus();
}

async function focusSearch() {
  if (state.route.view === "map") return find("map-search", "input").select();
  go({ view: "explore" });
  // The store shows the view first.
  await null;
  find("search", "input").focus();
  find("search", "input").select();
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || target.matches(TAKES_TEXT)) return;
  const isInRow = target.closest(".tracks li") !== null;
  /** @type {Record<string, false | (() => void)>} */
  const actions = {
    "/": focusSearch,
    " ": !target.matches(TAKES_SPACE) && (() => event.repeat || togglePlaying()),
    n: () => step(1),
    p: previous,
    ArrowDown: isInRow && (() => stepFocus(target, true)),
    ArrowUp: isInRow && (() => stepFocus(target, false)),
  };
  const action = actions[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

// Space presses a button that was reached by the keyboard. After a click, it is meant for the player.
document.addEventListener("click", (event) => {
  const focused = document.activeElement;
  if (event.detail > 0 && focused instanceof HTMLButtonElement) focused.blur();
});
