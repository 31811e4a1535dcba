import { find } from "./dom.js";

const form = find("filters", "form");
const toggle = find("filters-toggle", "button");

/** Fires "change". */
export const filterEvents = new EventTarget();

/** The `kind` and `filter` of a request. */
export function searchOptions() {
  const data = new FormData(form);
  const text = (/** @type {string} */ name) => String(data.get(name) || "").trim();
  const names = (/** @type {string} */ name) => text(name).split(";").map((part) => part.trim()).filter(Boolean);
  const range = (/** @type {string} */ name, /** @type {number} */ scale) => {
    const [min, max] = ["min", "max"].map((end) => text(`${name}-${end}`))
      .map((end) => (end ? scale * Number(end) : undefined));
    return { min, max };
  };
  return {
    kind: text("kind"),
    filter: {
      excludeSeedArtists: data.has("other-artists"),
      include: {
        genres: names("genres"),
        predictedGenres: names("predictedGenres"),
        artists: names("artists"),
        albums: names("albums"),
        year: range("year", 1),
        durationSeconds: range("minutes", 60),
      },
      exclude: { genres: names("not-genres"), artists: names("not-artists") },
    },
  };
}

export function activeFilterCount() {
  let count = 0;
  new FormData(form).forEach((value) => {
    if (String(value).trim() !== "" && value !== "DESCRIPTOR_DEFAULT") count += 1;
  });
  return count;
}

function announce() {
  find("filter-count", "span").textContent = String(activeFilterCount() || "");
  filterEvents.dispatchEvent(new Event("change"));
}

form.onchange = announce;
// The fields are cleared only after this event.
form.onreset = () => setTimeout(announce);
toggle.onclick = () => {
  form.hidden = !form.hidden;
  toggle.setAttribute("aria-expanded", String(!form.hidden));
};
