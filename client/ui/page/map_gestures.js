// Pointers, the wheel and keys on the map.

const KEY_STEP = 40;
const CLICK_TRAVEL = 6;

/**
 * @param {import("./scatter.js").Scatter} scatter
 * @param {object} map
 * @param {() => boolean} map.isSelecting Whether a drag draws an area, as it does with Shift.
 * @param {(position: number[] | null) => void} map.hover
 * @param {(position: number[]) => void} map.pick
 * @param {(corner: number[], opposite: number[], isDone: boolean) => void} map.select
 * @param {(picks: boolean) => void} map.pointAtCentre
 */
export function handleGestures(scatter, map) {
  const { canvas } = scatter;
  /** @type {Map<number, number[]>} The position of each pointer that is down. */
  const down = new Map();
  /** @type {number[] | null} */
  let areaCorner = null;
  let travel = 0;

  const positionOf = (/** @type {MouseEvent} */ event) => [event.offsetX, event.offsetY];
  // Of one pointer or two: their middle, and how far apart they are.
  const grip = () => {
    const [a, second] = [...down.values()];
    const b = second || a;
    return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], spread: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  };

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, positionOf(event));
    travel = down.size === 1 ? 0 : Infinity;
    areaCorner = down.size === 1 && (event.shiftKey || map.isSelecting()) ? positionOf(event) : null;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!down.has(event.pointerId)) return map.hover(positionOf(event));
    const before = grip();
    down.set(event.pointerId, positionOf(event));
    const after = grip();
    const shift = after.middle.map((at, axis) => at - before.middle[axis]);
    travel += Math.hypot(...shift);
    map.hover(null);
    if (areaCorner) return map.select(areaCorner, after.middle, false);
    scatter.move(shift);
    if (before.spread > 0 && after.spread > 0) scatter.zoomBy(after.spread / before.spread, after.middle);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!down.delete(event.pointerId)) return;
    if (areaCorner) map.select(areaCorner, positionOf(event), true);
    else if (travel < CLICK_TRAVEL) map.pick(positionOf(event));
    areaCorner = null;
  });
  canvas.addEventListener("pointercancel", (event) => down.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => map.hover(null));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small turns with Control.
    const perFactor = event.deltaMode !== 0 ? 12 : event.ctrlKey ? 100 : 400;
    scatter.zoomBy(Math.exp(-event.deltaY / perFactor), positionOf(event));
    map.hover(null);
  }, { passive: false });

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => scatter.move([KEY_STEP, 0]),
    ArrowRight: () => scatter.move([-KEY_STEP, 0]),
    ArrowUp: () => scatter.move([0, KEY_STEP]),
    ArrowDown: () => scatter.move([0, -KEY_STEP]),
    "+": () => scatter.zoomBy(1.5),
    "=": () => scatter.zoomBy(1.5),
    "-": () => scatter.zoomBy(1 / 1.5),
    Enter: () => {},
  };
  canvas.addEventListener("keydown", (event) => {
    if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
    map.pointAtCentre(event.key === "Enter");
  });
}
