/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {string} id
 * @param {Tag} tag
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function find(id, tag) {
  const element = document.querySelector(`${tag}#${id}`);
  if (!element) throw new Error(`The page has no ${tag}#${id}.`);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {number} share
 * @param {string} colour
 */
export function bar(share, colour = "") {
  const fill = make("div");
  fill.style.width = `${100 * share}%`;
  fill.style.background = colour;
  return make("div", { class: "bar" }, fill);
}

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const pad = (/** @type {number} */ part) => String(Math.floor(part) % 60).padStart(2, "0");
  const lead = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${pad(whole / 60)}`;
  return `${lead}:${pad(whole)}`;
}

/** @param {number} count */
export function tracksCounted(count) {
  return `${count.toLocaleString("en")} track${count === 1 ? "" : "s"}`;
}

/**
 * The server's messages start in lower case and have no full stop.
 * @param {unknown} error
 */
export function sentence(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
}

/**
 * @param {HTMLElement} note
 * @param {unknown} message A failure, if it is an Error.
 */
export function tell(note, message) {
  note.textContent = message instanceof Error ? sentence(message) : String(message);
  note.classList.toggle("failure", message instanceof Error);
}

/**
 * Above the player. An empty message takes it away.
 * @param {string} message
 */
export function warn(message) {
  const alert = find("alert", "p");
  alert.textContent = message;
  alert.hidden = !message;
}

/** Gives each attempt at something a way to tell whether a later one has begun. */
export function attempts() {
  let latest = 0;
  return () => {
    const own = ++latest;
    return () => own === latest;
  };
}
