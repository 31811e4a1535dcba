// The form of filters, and the chips that show the active ones even while it is closed.

import { button, fillForm, find, make, valuesOf } from "./dom.js";
import { readFilters } from "./filters.js";
import { state, update, watch } from "./store.js";

const NOTES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"];

const form = find("filters", "form");
const toggle = find("filters-toggle", "button");

/** @param {string} name */
function controlNamed(name) {
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (form.elements.namedItem(name));
}

/**
 * After its first, which stands for none.
 * @param {string} name
 * @param {string[][]} choices The text of each, and its value if that differs.
 */
function offer(name, choices) {
  const select = /** @type {HTMLSelectElement} */ (controlNamed(name));
  select.replaceChildren(select.options[0], ...choices.map(([text, value = text]) => new Option(text, value)));
}

/**
 * @param {string} name
 * @param {string | undefined} fault
 */
function chipOf(name, fault) {
  const control = controlNamed(name);
  const label = /** @type {HTMLElement} */ (control.closest("label")).firstChild;
  const caption = (label && label.textContent || "").trim();
  const chosen = control instanceof HTMLSelectElement && control.selectedOptions[0];
  const value = fault || (chosen ? chosen.text : state.filters[name]);
  const text = control.type === "checkbox" ? caption : `${caption}: ${value}`;
  const others = Object.entries(state.filters).filter(([own]) => own !== name);
  const drop = () => update({ filters: Object.fromEntries(others) });
  return make("li", {}, button(text, { class: fault ? "chip failure" : "chip", title: "Drop this filter" }, drop));
}

function show() {
  fillForm(form, state.filters);
  const { faults } = readFilters(state.filters);
  for (const input of form.querySelectorAll("input")) input.setAttribute("aria-invalid", String(input.name in faults));
  const names = Object.keys(state.filters);
  find("chips", "ul").replaceChildren(...names.map((name) => chipOf(name, faults[name])));
  find("active-filters", "div").hidden = names.length === 0;
}

offer("key", ["major", "minor"].flatMap((mode) => NOTES.map((note) => [`${note} ${mode}`])));
watch(() => [state.info && state.info.models.map((model) => model.id).join()], () => {
  const models = state.info ? state.info.models : [];
  const roles = models.map((model) => model.role);
  offer("predictedGenre", models.flatMap((model) => model.genres).map((genre) => [genre]));
  offer("kind", roles.filter((role) => role !== "default").map((role) => [role, `DESCRIPTOR_${role.toUpperCase()}`]));
  document.body.classList.toggle("without-traits", roles.length > 0 && !roles.includes("traits"));
  show();
});
watch(() => [state.filters], show);

form.onchange = () => update({ filters: valuesOf(form) });
form.addEventListener("submit", (event) => event.preventDefault());
find("clear-filters", "button").onclick = () => update({ filters: {} });
toggle.onclick = () => {
  form.hidden = !form.hidden;
  toggle.setAttribute("aria-expanded", String(!form.hidden));
};
