// A surface's faces, laid flat and coloured by height. Its floors are cuts: each shows the ground
// up to a height, so that what lies under a bridge or a roof can be seen.

/** @import {SurfaceDrawing} from "./gateway.js" */
/** @import {Point} from "./scene.js" */
/** @typedef {{points: Point[], walls: boolean[], island: number, height: number, floor: number, area: number}} Face */
/** @typedef {{floor: number, colour: string, faces: Path2D, walls: Path2D}} Band */

const SHADES = 40;
const MOST_FLOORS = 10;
const BUCKETS_A_SIDE = 64;
// From the lowest ground to the highest. "signpost render" has the same.
const HEIGHT_COLOURS = [[190, 224, 200], [244, 230, 168], [204, 142, 104]];

/** @param {number} share From 0 to 1. */
function heightColour(share) {
  const [from, to] = HEIGHT_COLOURS.slice(share < 0.5 ? 0 : 1);
  const blend = share < 0.5 ? 2 * share : 2 * share - 1;
  return `rgb(${from.map((channel, i) => Math.round(channel + (to[i] - channel) * blend))})`;
}

/** Twice the signed area. @type {(a: Point, b: Point, c: {x: number, y: number}) => number} */
const turn = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);

/** @type {(values: number[]) => [number, number]} */
const rangeOf = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);

/**
 * Round heights between the lowest and the highest of the ground.
 * @param {number[]} heights
 */
export function chooseCuts(heights) {
  const [lowest, highest] = rangeOf(heights);
  if (!(highest > lowest)) return [];
  const power = 10 ** Math.floor(Math.log10((highest - lowest) / MOST_FLOORS));
  const step = power * ([1, 2, 5].find((factor) => factor * power * MOST_FLOORS >= highest - lowest) ?? 10);
  const first = Math.floor(lowest / step) + 1;
  return Array.from({ length: Math.max(Math.ceil(highest / step) - first, 0) }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/** The first floor that shows this height. @type {(height: number, cuts: number[]) => number} */
export const floorOf = (height, cuts) => cuts.filter((cut) => cut < height).length;

export class Ground {
  /**
   * @param {SurfaceDrawing} surface Its faces come lowest first.
   * @param {(packed: number[], i: number) => Point} pointAt
   * @param {number[]} cuts
   */
  constructor(surface, pointAt, cuts) {
    let first = 0;
    /** @type {Face[]} */
    this.faces = surface.pointCounts.map((count, face) => {
      const points = Array.from({ length: count }, (_, i) => pointAt(surface.points, first + i));
      const walls = surface.walls.slice(first, (first += count));
      const height = points.reduce((sum, point) => sum + (point.height ?? 0), 0) / count;
      const area = Math.abs(points.slice(2).reduce((sum, point, i) => sum + turn(points[0], points[i + 1], point), 0)) / 2;
      return { points, walls, island: surface.islands[face], height, floor: floorOf(height, cuts), area };
    });
    this.corners = Array.from({ length: surface.corners.length / 3 }, (_, i) => pointAt(surface.corners, i));
    const points = this.faces.flatMap((face) => face.points);
    const [across, down] = [rangeOf(points.map(({ x }) => x)), rangeOf(points.map(({ y }) => y))];
    this.left = across[0];
    this.right = across[1];
    this.top = down[0];
    this.bottom = down[1];
    this.size = Math.max(this.right - this.left, this.bottom - this.top);
    this.bands = this.makeBands();
    this.buckets = this.makeBuckets();
  }

  /** Faces of about one height are painted at once. Their paths start at the top left corner, since a canvas has few digits. */
  makeBands() {
    const [lowest, highest] = rangeOf(this.faces.map(({ height }) => height));
    /** @type {Band[]} */
    const bands = [];
    for (const { points, walls, height, floor } of this.faces) {
      const colour = heightColour(Math.round((SHADES * (height - lowest)) / (highest - lowest || 1)) / SHADES);
      if (bands.at(-1)?.colour !== colour || bands.at(-1)?.floor !== floor) bands.push({ floor, colour, faces: new Path2D(), walls: new Path2D() });
      const band = bands[bands.length - 1];
      const shifted = points.map(({ x, y }) => /** @type {[number, number]} */ ([x - this.left, y - this.top]));
      band.faces.moveTo(...shifted[0]);
      shifted.forEach((point, i) => {
        const next = shifted[(i + 1) % shifted.length];
        band.faces.lineTo(...next);
        if (!walls[i]) return;
        band.walls.moveTo(...point);
        band.walls.lineTo(...next);
      });
    }
    return bands;
  }

  /** @type {(x: number, y: number) => [number, number]} */
  bucketOf(x, y) {
    return [Math.floor(((x - this.left) / this.size) * BUCKETS_A_SIDE), Math.floor(((y - this.top) / this.size) * BUCKETS_A_SIDE)];
  }

  /** The faces that reach into each square of the plan, lowest first. */
  makeBuckets() {
    /** @type {Face[][][]} */
    const buckets = [];
    for (const face of this.faces) {
      const [xs, ys] = [rangeOf(face.points.map(({ x }) => x)), rangeOf(face.points.map(({ y }) => y))];
      const [from, to] = [this.bucketOf(xs[0], ys[0]), this.bucketOf(xs[1], ys[1])];
      for (let column = from[0]; column <= to[0]; column++) {
        for (let row = from[1]; row <= to[1]; row++) ((buckets[column] ??= [])[row] ??= []).push(face);
      }
    }
    return buckets;
  }

  /**
   * The ground that is seen at a point of the plan, if any.
   * @param {{x: number, y: number}} point
   * @param {number} floor The highest that is shown.
   * @returns {Point | undefined}
   */
  seenAt({ x, y }, floor) {
    const [column, row] = this.bucketOf(x, y);
    const shown = (this.buckets[column]?.[row] ?? []).filter((face) => face.floor <= floor);
    for (const face of shown.reverse()) {
      const { points } = face;
      for (let i = 2; i < points.length; i++) {
        const [a, b, c] = [points[0], points[i - 1], points[i]];
        const shares = [turn(b, c, { x, y }), turn(c, a, { x, y }), turn(a, b, { x, y })].map((area) => area / turn(a, b, c));
        if (shares.every((share) => share >= 0)) return { x, y, floor: face.floor, height: [a, b, c].reduce((sum, corner, k) => sum + shares[k] * (corner.height ?? 0), 0) };
      }
    }
    return undefined;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {{scale: number, x: number, y: number}} view
   * @param {number} floor The highest to show.
   */
  paint(pen, { scale, x, y }, floor) {
    const isLarge = this.faces.length > 5000;
    pen.save();
    pen.transform(scale, 0, 0, scale, x + this.left * scale, y + this.top * scale);
    // Hairlines are many times quicker to draw.
    pen.lineWidth = (isLarge ? 1 / devicePixelRatio : 1.2) / scale;
    for (const band of this.bands.filter((each) => each.floor <= floor)) {
      pen.fillStyle = pen.strokeStyle = band.colour;
      pen.fill(band.faces);
      // This hides the seams between bands.
      if (!isLarge) pen.stroke(band.faces);
      pen.strokeStyle = "#3c4757";
      pen.stroke(band.walls);
    }
    pen.restore();
  }
}
