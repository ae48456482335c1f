// Paints one floor of a map, and a route over it.
import { onPanAndZoom } from "./pan_zoom.js";

/** @import {Position} from "./gateway.js" */
/** @import {Line, Point, Scene} from "./scene.js" */
/** @typedef {{positions: Position[], mark: string}} Stretch A leg, and what to write at its end. */

const COLOURS = { rack: "#cfd6e0", way: "#b4bdca", closed: "#d9372c", next: "#1560d4", later: "#8db4f2", ink: "#16202e", paper: "#ffffff" };
const MARGIN = { side: 36, top: 84, bottom: 48 };
const ARROW_SPACING = 70;
const LEAST_PIXELS_A_METRE = 6;
const AROUND_LEG = 15;

export class FloorView {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {Stretch[]} */
    this.route = [];
    this.floor = 0;
    this.view = { scale: 1, x: 0, y: 0, fitted: true };
    this.fittedScale = 1;
    this.whole = false;
    this.frame = 0;
    onPanAndZoom(canvas, this.pan.bind(this), this.zoom.bind(this));
    new ResizeObserver(() => this.repaint()).observe(canvas);
  }

  /**
   * @param {Scene | null} scene
   * @param {number} floor
   * @param {Stretch[]} route
   */
  show(scene, floor, route) {
    if (floor !== this.floor) this.view.fitted = true;
    if (route.length !== this.route.length) this.whole = false;
    Object.assign(this, { scene, floor, route });
    this.repaint();
  }

  /** @param {boolean} whole Otherwise a large floor is shown around the first leg. */
  fit(whole) {
    this.whole = whole;
    this.view.fitted = true;
    this.repaint();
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
    const factor = Math.min(Math.max(this.view.scale * wanted, this.fittedScale / 2), this.fittedScale * 100) / this.view.scale;
    this.view.scale *= factor;
    this.pan((this.view.x - x) * (factor - 1), (this.view.y - y) * (factor - 1));
  }

  repaint() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
      this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
      const { scene } = this;
      if (!scene) return;
      const route = this.route.map(({ positions }) => positions.map((position) => scene.flatten(position)));
      if (this.view.fitted) this.frameFloor(scene, (route[0] ?? []).filter((point) => point.floor === this.floor));
      this.pen.scale(devicePixelRatio, devicePixelRatio);
      this.pen.lineCap = this.pen.lineJoin = "round";
      this.pen.textAlign = "center";
      this.pen.textBaseline = "middle";
      this.paintFloor(scene);
      this.paintRoute(route);
      this.paintLabels(scene);
      this.paintMarks(route);
    });
  }

  /**
   * @param {Scene} scene
   * @param {Point[]} leg
   */
  frameFloor(scene, leg) {
    this.fitTo([...scene.pointsOf(this.floor), ...leg]);
    this.fittedScale = this.view.scale;
    const hasRacks = scene.floors[this.floor].racks.length > 0;
    if (this.whole || !hasRacks || leg.length === 0 || this.view.scale >= LEAST_PIXELS_A_METRE) return;
    this.fitTo(leg.flatMap(({ x, y, floor }) => [-AROUND_LEG, AROUND_LEG].map((step) => ({ x: x + step, y: y + step, floor }))));
  }

  /** @param {Point[]} points */
  fitTo(points) {
    /** @param {"x" | "y"} axis */
    const span = (axis) => points.reduce(([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    const width = this.canvas.clientWidth - 2 * MARGIN.side;
    const height = this.canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    const tightest = Math.min(width / (right - left), height / (bottom - top));
    const scale = tightest > 0 && tightest < Infinity ? tightest : 1;
    this.view = { scale, x: MARGIN.side + (width - (left + right) * scale) / 2, y: MARGIN.top + (height - (top + bottom) * scale) / 2, fitted: true };
  }

  /**
   * @param {{x: number, y: number}} point
   * @returns {[number, number]}
   */
  onScreen({ x, y }) {
    return [this.view.x + x * this.view.scale, this.view.y + y * this.view.scale];
  }

  /** @param {Scene} scene */
  paintFloor(scene) {
    const { pen, view } = this;
    if (scene.cells) {
      pen.imageSmoothingEnabled = false;
      pen.drawImage(scene.cells, ...this.onScreen({ x: -0.5, y: -0.5 }), scene.cells.width * view.scale, scene.cells.height * view.scale);
    }
    pen.fillStyle = COLOURS.rack;
    for (const [a, b] of scene.racksOf(this.floor)) pen.fillRect(...this.onScreen(a), (b.x - a.x) * view.scale, (b.y - a.y) * view.scale);
    this.paintLines([...scene.twoWay, ...scene.oneWay], COLOURS.way, 1.5);
    for (const line of scene.oneWay) this.paintArrows([line], COLOURS.way, 5);
    pen.setLineDash([2, 9]);
    this.paintLines(scene.closed, COLOURS.closed, 5);
    pen.setLineDash([]);
  }

  /** @param {Point[][]} route */
  paintRoute(route) {
    /** @type {Line[][]} */
    const [next = [], ...later] = route.map((points) => points.slice(1).map((point, i) => [points[i], point]));
    this.paintLines(later.flat(), COLOURS.later, 4);
    this.paintLines(next, COLOURS.next, 11);
    this.paintArrows(next, COLOURS.paper, 3);
  }

  /**
   * @param {Line[]} lines
   * @param {string} colour
   * @param {number} width
   */
  paintLines(lines, colour, width) {
    const { pen } = this;
    pen.beginPath();
    for (const [a, b] of lines) {
      if (a.floor !== this.floor || b.floor !== this.floor) continue;
      pen.moveTo(...this.onScreen(a));
      pen.lineTo(...this.onScreen(b));
    }
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }

  /**
   * @param {Line[]} lines Each starts where the one before it ends.
   * @param {string} colour
   * @param {number} size
   */
  paintArrows(lines, colour, size) {
    /** @type {Line[]} */
    const barbs = [];
    let due = ARROW_SPACING / 3;
    for (const [a, b] of lines) {
      const length = Math.hypot(b.x - a.x, b.y - a.y) * this.view.scale;
      const [dx, dy] = [(b.x - a.x) / length, (b.y - a.y) / length];
      /** @type {(along: number, aside: number) => Point} */
      const at = (along, aside) => ({ x: a.x + dx * along - dy * aside, y: a.y + dy * along + dx * aside, floor: a.floor === b.floor ? a.floor : -1 });
      for (; due < length; due += Math.max(ARROW_SPACING, length / 200)) barbs.push([at(due - size, size), at(due, 0)], [at(due - size, -size), at(due, 0)]);
      due -= length;
    }
    this.paintLines(barbs, colour, 2);
  }

  /** @param {Scene} scene */
  paintLabels(scene) {
    const { pen } = this;
    const { labels, z } = scene.floors[this.floor];
    pen.font = "600 15px system-ui, sans-serif";
    pen.fillStyle = COLOURS.ink;
    pen.strokeStyle = COLOURS.paper;
    pen.lineWidth = 4;
    /** @type {number[][]} */
    const taken = [];
    for (const { text, ...position } of labels) {
      const [x, y] = this.onScreen(scene.flatten({ ...position, z }));
      const half = pen.measureText(text).width / 2 + 2;
      const outside = x < 0 || y < 0 || x > this.canvas.clientWidth || y > this.canvas.clientHeight;
      if (outside || taken.some(([u, v, other]) => Math.abs(u - x) < half + other && Math.abs(v - y) < 16)) continue;
      taken.push([x, y, half]);
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  }

  /** @param {Point[][]} route */
  paintMarks(route) {
    for (let i = route.length - 1; i >= 0; i--) {
      const [radius, fill, ink] = i === 0 ? [17, COLOURS.next, COLOURS.paper] : [12, COLOURS.paper, COLOURS.next];
      if (i === 0) this.paintDisc(route[0][0], 9, COLOURS.paper, "", "");
      if (this.route[i].mark || i === 0) this.paintDisc(route[i][route[i].length - 1], radius, fill, ink, this.route[i].mark);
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
    if (point?.floor !== this.floor) return;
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
