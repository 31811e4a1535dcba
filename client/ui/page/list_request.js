// The question that the marks, the filters and the settings of the mix amount to.

import { searchOptions } from "./filters.js";
import { isGone, seedOfSubject } from "./marks.js";

const MOST_IN_A_PATH = 100;
const MOST_IN_A_MIX = 1000;

/**
 * Null if there is nothing to go by. It throws for a setting that will not do.
 * @param {State} state
 * @returns {{path: string, body: object, count: number} | null}
 */
export function listRequestOf({ marks, area, mix, filters, randomSeed }) {
  const [liked, disliked] = [true, false]
    .map((isLiked) => marks.filter((mark) => mark.isLiked === isLiked && !isGone(mark)));
  if (area.length === 0 && !marks.some((mark) => mark.isLiked)) return null;
  if (area.length === 0 && liked.length === 0) throw new Error("none of the marked songs is in the library any more");
  const options = searchOptions(filters);
  const seedsOf = (/** @type {Mark[]} */ some) => some.map((mark) => seedOfSubject(mark, options.kind));
  const isPath = mix.shape === "path" && area.length === 0;
  const count = Number(mix.count);
  const most = isPath ? MOST_IN_A_PATH : MOST_IN_A_MIX;
  if (!Number.isInteger(count) || count < 2 || count > most) {
    throw new Error(`the number of tracks must be from 2 to ${most}`);
  }
  if (isPath) {
    const ends = seedsOf(liked.filter((mark) => mark.song));
    if (ends.length < 2) throw new Error("a path needs two songs marked +");
    const body = { ...options, from: ends[0], to: ends[ends.length - 1], unlike: seedsOf(disliked), count };
    return { path: "v1/Path", body, count };
  }
  if (area.length > 0) options.filter.include.listed = { ids: area };
  const seeds = area.length > 0 ? [{ group: { trackIds: area } }] : seedsOf(liked);
  const [order, step] = mix.order.split(" ");
  const body = {
    query: { ...options, seeds, unlike: seedsOf(disliked), k: count },
    withSeeds: true,
    variety: Number(mix.variety),
    randomSeed,
    order,
    byTempo: step === "tempo" || step === "both",
    byKey: step === "both",
    // An area may be all by one artist.
    artistSpacing: area.length > 0 ? 0 : undefined,
  };
  return { path: "v1/Playlist", body, count };
}
