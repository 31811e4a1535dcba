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
 * @param {string} text
 * @param {Record<string, string>} attributes
 * @param {() => void} press
 */
export function button(text, attributes, press) {
  const element = make("button", { type: "button", ...attributes }, text);
  element.onclick = press;
  return element;
}

/**
 * Shows values in the controls of those names, and leaves alone one that is being typed in.
 * @param {HTMLFormElement} form
 * @param {Record<string, string>} values
 */
export function fillForm(form, values) {
  for (const control of form.elements) {
    if (!(control instanceof HTMLInputElement || control instanceof HTMLSelectElement)) continue;
    const value = values[control.name] || "";
    if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
      control.checked = control.value === value;
    } else if (control.value.trim() !== value) {
      control.value = value;
    }
  }
}

/**
 * Those that are not empty.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export function valuesOf(form) {
  const entries = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** Gives each attempt at something a way to tell whether a later one has begun. */
export function attempts() {
  let latest = 0;
  return () => {
    const own = ++latest;
    return () => own === latest;
  };
}
