// Points on a canvas, with a view that zooms and moves. Places run from 0 to 1, and positions are in
// CSS pixels.

// Beyond this many points, writing pixels is far quicker than drawing circles.
const MOST_CIRCLES = 4000;
const MOST_ZOOM = 2000;

export class Scatter {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    /** x and y of each point in turn. */
    this.places = new Float32Array();
    /** Of each point, an index into `palette`. */
    this.shades = new Uint8Array();
    /** @type {string[]} As "#rrggbb". */
    this.palette = [];
    /** @type {number[]} If there are any, the other points are faint. */
    this.highlighted = [];
    /** Called after each drawing. */
    this.onDrawn = () => {};
    this.zoom = 1;
    this.centre = [0.5, 0.5];
    this.size = [0, 0];
    this.image = new ImageData(1, 1);
    this.isDue = false;
  }

  /** Pixels to a unit of place, across and down. */
  get scales() {
    const [width, height] = this.size;
    return [Math.min(width, 1.6 * height), Math.min(height, 1.6 * width)].map((side) => 0.92 * side * this.zoom);
  }

  /** @param {number} point */
  positionOf(point) {
    return this.scales.map(
      (scale, axis) => this.size[axis] / 2 + scale * (this.places[2 * point + axis] - this.centre[axis]));
  }

  /**
   * @param {number[]} position
   * @param {number} reach
   * @returns {number} The nearest point, or -1 if none is within reach.
   */
  pointAt(position, reach) {
    const [across, down] = this.scales;
    const x = this.centre[0] + (position[0] - this.size[0] / 2) / across;
    const y = this.centre[1] + (position[1] - this.size[1] / 2) / down;
    let nearest = -1;
    let least = reach * reach;
    for (let point = 0; point < this.shades.length; point += 1) {
      const dx = across * (this.places[2 * point] - x);
      const dy = down * (this.places[2 * point + 1] - y);
      if (dx * dx + dy * dy < least) [nearest, least] = [point, dx * dx + dy * dy];
    }
    return nearest;
  }

  /**
   * @param {number[]} corner
   * @param {number[]} opposite
   * @returns {number[]} The points in the rectangle between two positions.
   */
  pointsBetween(corner, opposite) {
    const [[left, right], [top, bottom]] = this.scales.map((scale, axis) => [corner[axis], opposite[axis]]
      .map((at) => this.centre[axis] + (at - this.size[axis] / 2) / scale).sort((a, b) => a - b));
    const points = [];
    for (let point = 0; point < this.shades.length; point += 1) {
      const x = this.places[2 * point];
      const y = this.places[2 * point + 1];
      if (x >= left && x <= right && y >= top && y <= bottom) points.push(point);
    }
    return points;
  }

  /** @param {number} point */
  centreOn(point) {
    this.centre = [this.places[2 * point], this.places[2 * point + 1]];
    this.redraw();
  }

  /** @param {number[]} shift */
  move(shift) {
    this.centre = this.scales.map((scale, axis) => Math.min(1, Math.max(0, this.centre[axis] - shift[axis] / scale)));
    this.redraw();
  }

  /**
   * @param {number} factor
   * @param {number[]} position What is here stays here.
   */
  zoomBy(factor, position = this.size.map((side) => side / 2)) {
    const before = this.zoom;
    this.zoom = Math.min(MOST_ZOOM, Math.max(1, before * factor));
    if (this.zoom === 1) this.centre = [0.5, 0.5];
    const pull = this.zoom === 1 ? 0 : 1 - this.zoom / before;
    this.move(position.map((at, axis) => pull * (at - this.size[axis] / 2)));
  }

  /** At the next frame, however often it is asked. */
  redraw() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      this.draw();
    });
  }

  draw() {
    this.size = [this.canvas.clientWidth, this.canvas.clientHeight];
    const [width, height] = this.size.map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (width !== this.image.width || height !== this.image.height) {
      [this.canvas.width, this.canvas.height] = [width, height];
      this.image = new ImageData(width, height);
    }
    const count = this.shades.length;
    const radius = devicePixelRatio * Math.min(7, Math.max(1, 130 * Math.sqrt(this.zoom / count)));
    const [across, down] = this.scales.map((scale) => scale * devicePixelRatio);
    const left = width / 2 - across * this.centre[0];
    const top = height / 2 - down * this.centre[1];
    /** The x, y and shade of each point in view. */
    const inView = (/** @type {Iterable<number>} */ points) => {
      const seen = [];
      for (const point of points) {
        const x = left + across * this.places[2 * point];
        const y = top + down * this.places[2 * point + 1];
        if (Math.min(x, y, width - x, height - y) > radius + 1) seen.push(x, y, this.shades[point]);
      }
      return seen;
    };
    const seen = inView(this.shades.keys());
    const opacity = this.highlighted.length > 0 ? 0.18 : 0.9;
    this.context.clearRect(0, 0, width, height);
    if (seen.length > 3 * MOST_CIRCLES) this.writePixels(seen, radius, opacity);
    else this.drawCircles(seen, radius, opacity);
    const larger = this.highlighted.length < MOST_CIRCLES / 10 ? Math.max(radius, 5 * devicePixelRatio) : radius;
    this.drawCircles(inView(this.highlighted.slice(0, 3 * MOST_CIRCLES)), larger, 1);
    this.onDrawn();
  }

  /**
   * @param {number[]} seen
   * @param {number} radius
   * @param {number} opacity
   */
  drawCircles(seen, radius, opacity) {
    this.context.globalAlpha = opacity;
    for (let at = 0; at < seen.length; at += 3) {
      this.context.fillStyle = this.palette[seen[at + 2]];
      this.context.beginPath();
      this.context.arc(seen[at], seen[at + 1], radius, 0, 2 * Math.PI);
      this.context.fill();
    }
  }

  /**
   * @param {number[]} seen
   * @param {number} radius
   * @param {number} opacity
   */
  writePixels(seen, radius, opacity) {
    const { width } = this.image;
    const pixels = new Int32Array(this.image.data.buffer).fill(0);
    const colours = this.palette.map((hex) => {
      const bytes = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
      return new Int32Array(Uint8Array.of(...bytes, 255 * opacity).buffer)[0];
    });
    const disc = [];
    const reach = Math.floor(radius);
    for (let y = -reach; y <= reach; y += 1) {
      for (let x = -reach; x <= reach; x += 1) if (x * x + y * y <= radius * radius) disc.push(y * width + x);
    }
    for (let at = 0; at < seen.length; at += 3) {
      const middle = (seen[at + 1] | 0) * width + (seen[at] | 0);
      const colour = colours[seen[at + 2]];
      for (let part = 0; part < disc.length; part += 1) pixels[middle + disc[part]] = colour;
    }
    this.context.putImageData(this.image, 0, 0);
  }
}
