// From what the user has typed or chosen to the API's filter.

/**
 * @param {string} text As "1969", "1960-1979", "1990-" or "-1970".
 * @param {number} scale Of each number, unless it is a time such as 2:30.
 * @param {number} slack How far a single value reaches to either side.
 */
function rangeOf(text, scale, slack) {
  const ends = text.split(/[-–]/).map((end) => end.trim().replace(",", "."));
  const [min, max] = [ends[0], ends[ends.length - 1]].map((end) => {
    const time = scale === 60 && /^(\d+):([0-5]\d)$/.exec(end);
    if (time) return 60 * Number(time[1]) + Number(time[2]);
    return end === "" ? undefined : /^\d+(\.\d+)?$/.test(end) ? scale * Number(end) : NaN;
  });
  if (ends.length > 2 || Number.isNaN(min) || Number.isNaN(max) || ends.join("") === "") {
    throw new Error("is not a number or a range");
  }
  if (min === undefined || max === undefined) return { min, max };
  if (min > max) throw new Error("ends before it starts");
  return ends.length === 1 ? { min: min - slack, max: max + slack } : { min, max };
}

/** @param {string} text */
function yearsOf(text) {
  const range = rangeOf(text, 1, 0);
  const isYear = (/** @type {number | undefined} */ end) => end === undefined || /^\d{4}$/.test(String(end));
  if (!isYear(range.min) || !isYear(range.max)) throw new Error("needs years of four digits");
  return range;
}

/** @param {string} text */
function namesIn(text) {
  return text.split(";").map((part) => part.trim()).filter(Boolean);
}

/** @type {Record<string, (text: string, options: SearchOptions) => unknown>} By the control's name. */
const SETTERS = {
  genres: (text, { filter }) => (filter.include.genres = namesIn(text)),
  notGenres: (text, { filter }) => (filter.exclude.genres = namesIn(text)),
  predictedGenre: (text, { filter }) => (filter.include.predictedGenres = [text]),
  artists: (text, { filter }) => (filter.include.artists = namesIn(text)),
  notArtists: (text, { filter }) => (filter.exclude.artists = namesIn(text)),
  albums: (text, { filter }) => (filter.include.albums = namesIn(text)),
  years: (text, { filter }) => (filter.include.year = yearsOf(text)),
  minutes: (text, { filter }) => (filter.include.durationSeconds = rangeOf(text, 60, 30)),
  bpm: (text, { filter }) => (filter.include.bpm = rangeOf(text, 1, 0.5)),
  key: (text, { filter }) => (filter.include.keys = [text]),
  mood: (text, { filter }) => (filter.include.moods = [text]),
  energy: (text, { filter }) => (filter.include.energy = rangeOf(text, 1, 0)),
  voice: (text, { filter }) => (filter.include.instrumental = rangeOf(text, 1, 0)),
  otherArtists: (text, { filter }) => (filter.excludeSeedArtists = true),
  nearTempo: (text, { filter }) => Object.assign(filter, { seedBpmPercent: 6, halfOrDouble: true }),
  compatibleKeys: (text, { filter }) => (filter.compatibleKeys = true),
  kind: (text, options) => (options.kind = text),
};

/**
 * @param {Record<string, string>} values
 * @returns {{options: SearchOptions, faults: Record<string, string>}} The faults are by name too.
 */
export function readFilters(values) {
  const options = { kind: "DESCRIPTOR_DEFAULT", filter: { include: {}, exclude: {} } };
  /** @type {Record<string, string>} */
  const faults = {};
  for (const [name, text] of Object.entries(values)) {
    try {
      SETTERS[name](text, options);
    } catch (error) {
      faults[name] = `“${text}” ${/** @type {Error} */ (error).message}`;
    }
  }
  return { options, faults };
}

/**
 * The `kind` and `filter` of a request. It throws rather than pass over a filter with a fault.
 * @param {Record<string, string>} values
 */
export function searchOptions(values) {
  const { options, faults } = readFilters(values);
  for (const fault of Object.values(faults)) throw new Error(`in the filters, ${fault}`);
  return options;
}
