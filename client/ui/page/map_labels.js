// Names on the map: of the regions in view, or close up, of the songs.

const CELL = [130, 70];
// A name is not repeated nearer than this.
const LEAST_GAP = 330;
const MOST_NAMED_SONGS = 40;
const MOST_POINTS_COUNTED = 8000;
const LEAST_SHARE = 0.4;
const LETTER_WIDTH = 7.5;
const LINE_HEIGHT = 22;

/** @typedef {{text: string, position: number[], weight: number}} Label */

/**
 * The commonest name in each cell of the view, where it prevails.
 * @param {import("./scatter.js").Scatter} scatter
 * @param {number[]} points
 * @param {(point: number) => string} nameOf
 */
function prevailing(scatter, points, nameOf) {
  /** @type {Map<string, Map<string, number[][]>>} */
  const cells = new Map();
  const stride = Math.ceil(points.length / MOST_POINTS_COUNTED);
  // Cells stay with the map, so that names do not jump while it is dragged.
  const origin = scatter.positionOf(0);
  for (const point of points.filter((each) => each % stride === 0 && nameOf(each))) {
    const position = scatter.positionOf(point);
    const key = position.map((at, axis) => Math.floor((at - origin[axis]) / CELL[axis])).join();
    const names = cells.get(key) || new Map();
    if (!names.has(nameOf(point))) names.set(nameOf(point), []);
    names.get(nameOf(point)).push(position);
    cells.set(key, names);
  }
  return [...cells.values()].flatMap((names) => {
    const [text, positions] = [...names].reduce((a, b) => (b[1].length > a[1].length ? b : a));
    const weight = positions.length;
    const total = [...names.values()].reduce((sum, some) => sum + some.length, 0);
    const position = [0, 1].map((axis) => positions.reduce((sum, at) => sum + at[axis], 0) / weight);
    return weight >= 3 && weight >= LEAST_SHARE * total ? [{ text, position, weight }] : [];
  });
}

/**
 * None overlaps another, or the edge.
 * @param {import("./scatter.js").Scatter} scatter
 * @param {(point: number) => string} regionOf Empty for a point that tells of none.
 * @param {(point: number) => string} songOf
 */
export function labelsInView(scatter, regionOf, songOf) {
  const points = scatter.pointsBetween([0, 0], scatter.size);
  const areSongs = points.length <= MOST_NAMED_SONGS;
  const songLabel = (/** @type {number} */ point) => {
    const [x, y] = scatter.positionOf(point);
    return { text: songOf(point).slice(0, 36), position: [x, y + LINE_HEIGHT * 0.8], weight: 0 };
  };
  const candidates = areSongs ? points.map(songLabel) : prevailing(scatter, points, regionOf);
  /** @type {Label[]} */
  const labels = [];
  for (const label of candidates.sort((a, b) => b.weight - a.weight)) {
    const half = LETTER_WIDTH * label.text.length / 2;
    label.position[0] = Math.max(half, Math.min(label.position[0], scatter.size[0] - half));
    const clashes = (/** @type {Label} */ other) => {
      const [dx, dy] = other.position.map((at, axis) => Math.abs(at - label.position[axis]));
      return (other.text === label.text && Math.hypot(dx, dy) < LEAST_GAP) ||
        (dy < LINE_HEIGHT && dx < half + LETTER_WIDTH * (other.text.length / 2 + 2));
    };
    if (!labels.some(clashes)) labels.push(label);
  }
  return { labels, areSongs };
}
