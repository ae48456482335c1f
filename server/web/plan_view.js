// A canvas that pans and zooms over one floor of a scene. Each page's view paints its own on top.
import { onPanAndZoom } from "./pan_zoom.js";

/** @import {Line, Point, Scene} from "./scene.js" */

export const COLOURS = { rack: "#cfd6e0", wall: "#8793a5", link: "#b3cbf0", way: "#b4bdca", closed: "#d9372c", area: "#9b51e0", next: "#1560d4", later: "#8db4f2", ink: "#16202e", paper: "#ffffff" };
export const ALL_FLOORS = Infinity;
const MARGIN = { left: 36, right: 36, top: 84, bottom: 48 };
const ARROW_SPACING = 70;
const LEAST_ARROWED_PIXELS = 12;

export class PlanView {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    /** @type {Scene | null} */
    this.scene = null;
    this.floor = 0;
    this.view = { scale: 1, x: 0, y: 0, fitted: true };
    this.fittedScale = 1;
    this.frame = 0;
    onPanAndZoom(canvas, this.pan.bind(this), this.zoom.bind(this));
    new ResizeObserver(() => this.repaint()).observe(canvas);
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.view = { scale: this.view.scale, x: this.view.x + dx, y: this.view.y + dy, fitted: false };
    this.repaint();
  }

  /** @param {number} wanted */
  zoom(wanted, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const factor = Math.min(Math.max(this.view.scale * wanted, this.fittedScale / 2), this.fittedScale * 400) / this.view.scale;
    this.view.scale *= factor;
    this.pan((this.view.x - x) * (factor - 1), (this.view.y - y) * (factor - 1));
  }

  repaint() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
      this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
      if (!this.scene) return;
      if (this.view.fitted) this.frameFloor(this.scene);
      this.pen.scale(devicePixelRatio, devicePixelRatio);
      this.pen.lineCap = this.pen.lineJoin = "round";
      this.pen.textAlign = "center";
      this.pen.textBaseline = "middle";
      this.paint(this.scene);
    });
  }

  /** @param {Scene} scene */
  frameFloor(scene) {
    this.fitTo(scene.points().filter((point) => this.shows(point)));
    this.fittedScale = this.view.scale;
  }

  /** The room to leave for what lies over the canvas, in pixels. */
  margin() {
    return MARGIN;
  }

  /** @param {Point[]} points */
  fitTo(points) {
    /** @param {"x" | "y"} axis */
    const span = (axis) => points.reduce(([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    const margin = this.margin();
    const width = this.canvas.clientWidth - margin.left - margin.right;
    const height = this.canvas.clientHeight - margin.top - margin.bottom;
    const tightest = Math.min(width / (right - left), height / (bottom - top));
    const scale = tightest > 0 && tightest < Infinity ? tightest : 1;
    this.view = { scale, x: margin.left + (width - (left + right) * scale) / 2, y: margin.top + (height - (top + bottom) * scale) / 2, fitted: true };
  }

  /**
   * @param {{x: number, y: number}} point
   * @returns {[number, number]}
   */
  onScreen({ x, y }) {
    return [this.view.x + x * this.view.scale, this.view.y + y * this.view.scale];
  }

  /** @param {Point} point */
  shows(point) {
    return this.floor === ALL_FLOORS || point.floor === this.floor || (point.floor < this.floor && Boolean(this.scene?.ground));
  }

  /** Whether the box with these corners is on the screen, or nearly. @type {(a: Point, b?: Point) => boolean} */
  inSight(a, b = a) {
    const { scale, x, y } = this.view;
    const slack = Math.max(scale, 20);
    const within = (/** @type {number} */ u, /** @type {number} */ v, /** @type {number} */ size) => Math.max(u, v) > -slack && Math.min(u, v) < size + slack;
    return within(x + a.x * scale, x + b.x * scale, this.canvas.width / devicePixelRatio) && within(y + a.y * scale, y + b.y * scale, this.canvas.height / devicePixelRatio);
  }

  /** @param {Scene} scene */
  paint(scene) {
    const { pen, view } = this;
    if (scene.cells) {
      pen.imageSmoothingEnabled = view.scale < 1;
      pen.drawImage(scene.cells, ...this.onScreen({ x: -0.5, y: -0.5 }), scene.cells.width * view.scale, scene.cells.height * view.scale);
    }
    scene.ground?.paint(pen, view, this.floor);
    pen.fillStyle = COLOURS.rack;
    for (const [a, b] of scene.racks) {
      if (this.shows(a)) pen.fillRect(...this.onScreen(a), (b.x - a.x) * view.scale, (b.y - a.y) * view.scale);
    }
    // Hairlines are many times quicker to draw.
    const width = scene.twoWay.length + scene.oneWay.length > 2000 ? 1 / devicePixelRatio : 1.5;
    this.paintLines(scene.walls, COLOURS.wall, scene.walls.length > 2000 ? 1 : 3);
    this.paintLines([...scene.twoWay, ...scene.oneWay], scene.ground ? COLOURS.ink : scene.cells || scene.walls.length > 0 ? COLOURS.link : COLOURS.way, width);
    this.paintArrows(scene.oneWay, scene.ground ? COLOURS.ink : COLOURS.way, 5, false);
    pen.setLineDash([2, 9]);
    this.paintLines(scene.closed, COLOURS.closed, 5);
    pen.setLineDash([]);
    this.paintLines(scene.areas, COLOURS.area, 2);
  }

  /**
   * @param {Line[]} lines
   * @param {string} colour
   * @param {number} width
   * @param {(line: Line) => boolean} wanted
   */
  paintLines(lines, colour, width, wanted = ([a, b]) => this.shows(a) && this.shows(b)) {
    const { pen } = this;
    pen.beginPath();
    for (const line of lines) {
      if (!wanted(line) || !this.inSight(...line)) continue;
      pen.moveTo(...this.onScreen(line[0]));
      pen.lineTo(...this.onScreen(line[1]));
    }
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }

  /**
   * @param {Line[]} lines
   * @param {string} colour
   * @param {number} size
   * @param {boolean} joined Whether each line starts where the one before it ends.
   */
  paintArrows(lines, colour, size, joined) {
    /** @type {Line[]} */
    const barbs = [];
    let due = ARROW_SPACING / 3;
    for (const [a, b] of lines) {
      const length = Math.hypot(b.x - a.x, b.y - a.y) * this.view.scale;
      if (!this.shows(a) || !this.shows(b) || (!joined && (length < LEAST_ARROWED_PIXELS || !this.inSight(a, b)))) continue;
      if (!joined) due = Math.min(ARROW_SPACING / 3, 0.6 * length);
      const [dx, dy] = [(b.x - a.x) / length, (b.y - a.y) / length];
      /** @type {(along: number, aside: number) => Point} */
      const at = (along, aside) => ({ x: a.x + dx * along - dy * aside, y: a.y + dy * along + dx * aside, floor: a.floor });
      for (; due < length; due += Math.max(ARROW_SPACING, length / 200)) barbs.push([at(due - size, size), at(due, 0)], [at(due - size, -size), at(due, 0)]);
      due -= length;
    }
    this.paintLines(barbs, colour, 2);
  }

  /**
   * Leaves out those that would overlap.
   * @param {{text: string, point: Point}[]} labels
   * @param {number} size
   * @param {number} rise In pixels above their points.
   */
  paintLabels(labels, size, rise) {
    const { pen } = this;
    pen.font = `600 ${size}px system-ui, sans-serif`;
    pen.fillStyle = COLOURS.ink;
    pen.strokeStyle = COLOURS.paper;
    pen.lineWidth = 4;
    /** @type {number[][]} */
    const taken = [];
    for (const { text, point } of labels) {
      if (!this.shows(point) || !this.inSight(point)) continue;
      const [x, y] = this.onScreen(point);
      const half = pen.measureText(text).width / 2 + 2;
      if (taken.some(([u, v, other]) => Math.abs(u - x) < half + other && Math.abs(v - y) < size + 1)) continue;
      taken.push([x, y, half]);
      pen.strokeText(text, x, y - rise);
      pen.fillText(text, x, y - rise);
    }
  }

  /**
   * @param {Point | undefined} point
   * @param {number} radius
   * @param {string} fill
   * @param {string} ink
   * @param {string} text
   */
  paintDisc(point, radius, fill, ink, text) {
    if (!point || !this.shows(point)) return;
    const { pen } = this;
    pen.beginPath();
    pen.arc(...this.onScreen(point), radius, 0, 2 * Math.PI);
    pen.fillStyle = fill;
    pen.fill();
    pen.strokeStyle = COLOURS.next;
    pen.lineWidth = text ? 2 : 5;
    pen.stroke();
    pen.fillStyle = ink;
    pen.font = `700 ${radius + (text.length > 2 ? -2 : 1)}px system-ui, sans-serif`;
    pen.fillText(text, ...this.onScreen(point));
  }
}
