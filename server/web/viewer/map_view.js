// The viewer's view: a map with its nodes and nets, and whatever the chosen tool paints over it.
import { netColour } from "../cell_image.js";
import { COLOURS, PlanView } from "../plan_view.js";
import { linesThrough } from "../scene.js";

/** @import {Point, Scene, SceneNode} from "../scene.js" */
/** @typedef {{move: (point: Point) => void, end: () => void}} Stroke */

const MOST_ROUND_DOTS = 5000;
const MOST_NAMES = 150;
const TAP_SLACK = 6;
// The legend and the bar of unsaved changes lie there.
const BOTTOM_MARGIN = 104;
const KEY_STEP = 80;
const STEPS_ACROSS_GROUND = 100;

/**
 * The same line, with points added.
 * @param {Point[]} points
 * @param {number} longest
 */
function inShortSteps(points, longest) {
  const steps = linesThrough(points).flatMap(([a, b]) => {
    const count = Math.ceil(Math.hypot(b.x - a.x, b.y - a.y) / longest) || 1;
    const between = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ i) => from + ((to - from) * (i + 1)) / count;
    return Array.from({ length: count }, (_, i) => ({ x: between(a.x, b.x, i), y: between(a.y, b.y, i), floor: Math.round(between(a.floor, b.floor, i)), height: between(a.height ?? 0, b.height ?? 0, i) }));
  });
  return [...points.slice(0, 1), ...steps];
}

export class MapView extends PlanView {
  /** @type {(scene: Scene) => void} */
  paintUnderNodes = () => {};
  /** @type {(scene: Scene) => void} */
  paintOverNodes = () => {};
  /** @type {(point: Point) => void} */
  onTap = () => {};
  /** @type {(point: Point) => Stroke | null} A stroke takes the place of a tap or a pan. */
  onPress = () => null;
  /** @type {{low: number, high: number} | null} If set, only what lies between them is shown. */
  heights = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    super(canvas);
    /** @type {PointerEvent | null} */
    let pressed = null;
    canvas.addEventListener("pointerdown", (event) => (pressed = event.isPrimary && event.button === 0 ? event : null));
    canvas.addEventListener("pointermove", (event) => {
      if (pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > TAP_SLACK) pressed = null;
    });
    canvas.addEventListener("pointerup", (event) => {
      if (pressed) this.onTap(this.underPixel(event.offsetX, event.offsetY));
      pressed = null;
    });
    canvas.addEventListener("pointerdown", (event) => this.beginStroke(event), { capture: true });
    // The right button pans while a brush has the left one.
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** @param {PointerEvent} press */
  beginStroke(press) {
    const start = this.underPixel(press.offsetX, press.offsetY);
    const stroke = press.isPrimary && press.button === 0 && this.onPress(start);
    if (!stroke) return;
    press.stopImmediatePropagation();
    const ended = new AbortController();
    /** @type {(type: "pointermove" | "pointerup" | "pointercancel", listener: (event: PointerEvent) => void) => void} */
    const listen = (type, listener) => this.canvas.addEventListener(type, (event) => event.pointerId === press.pointerId && listener(event), { signal: ended.signal });
    const end = () => {
      ended.abort();
      stroke.end();
    };
    this.canvas.setPointerCapture(press.pointerId);
    // A dialog that opens in the middle of a stroke takes the release away.
    listen("pointermove", (event) => (event.buttons === 0 ? end() : stroke.move(this.underPixel(event.offsetX, event.offsetY))));
    listen("pointerup", end);
    listen("pointercancel", end);
    stroke.move(start);
  }

  /** @param {Point} point */
  shows(point) {
    const { heights } = this;
    return heights && point.height !== undefined ? point.height >= heights.low && point.height <= heights.high : super.shows(point);
  }

  /** The view holds still while a range of heights is typed, and one that is empty has a frame too. @param {Scene} scene */
  frameFloor(scene) {
    if (!this.heights) return super.frameFloor(scene);
    this.fitTo(scene.points());
    this.fittedScale = this.view.scale;
  }

  /** Zooms in, with the point in the middle. @param {Point} point */
  closeIn(point) {
    this.zoom((4 * this.fittedScale) / this.view.scale);
    const [x, y] = this.onScreen(point);
    this.pan(this.canvas.clientWidth / 2 - x, this.canvas.clientHeight / 2 - y);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const action = {
      ArrowLeft: () => this.pan(KEY_STEP, 0),
      ArrowRight: () => this.pan(-KEY_STEP, 0),
      ArrowUp: () => this.pan(0, KEY_STEP),
      ArrowDown: () => this.pan(0, -KEY_STEP),
      "+": () => this.zoom(1.5),
      "=": () => this.zoom(1.5),
      "-": () => this.zoom(1 / 1.5),
      0: () => this.fit(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  margin() {
    return { ...super.margin(), bottom: BOTTOM_MARGIN };
  }

  fit() {
    this.view.fitted = true;
    this.repaint();
  }

  /** @type {(x: number, y: number) => Point} */
  underPixel(x, y) {
    return { x: (x - this.view.x) / this.view.scale, y: (y - this.view.y) / this.view.scale, floor: this.floor };
  }

  /**
   * @param {Point} point
   * @param {number} pixels
   * @returns {SceneNode | undefined}
   */
  nodeNear(point, pixels) {
    let [best, least] = [/** @type {SceneNode | undefined} */ (undefined), pixels / this.view.scale];
    for (const node of this.scene?.nodes ?? []) {
      const distance = Math.hypot(node.x - point.x, node.y - point.y);
      if (distance < least && this.shows(node) && !this.isCovered(node)) [best, least] = [node, distance];
    }
    return best;
  }

  /** On a surface, the ground that is seen there. @param {Point} point */
  groundAt(point) {
    return this.scene?.ground?.seenAt(point, this.floor);
  }

  /** Whether it lies under a bridge or an upper floor that is shown. @param {Point} point */
  isCovered(point) {
    return (this.groundAt(point)?.height ?? -Infinity) > (point.height ?? Infinity) + this.headroom;
  }

  /** @param {Scene} scene */
  paint(scene) {
    super.paint(scene);
    const { pen } = this;
    const corners = scene.ground?.corners.filter((point) => this.inSight(point)) ?? [];
    this.paintDots(corners.length > MOST_ROUND_DOTS ? corners : corners.filter((point) => !this.isCovered(point)), COLOURS.ink, corners.length > 400 ? 1 : 2);
    pen.setLineDash([4, 6]);
    this.paintLines([...scene.twoWay, ...scene.oneWay], COLOURS.way, 1, ([a, b]) => this.shows(a) !== this.shows(b));
    pen.setLineDash([]);
    this.paintUnderNodes(scene);
    const nodes = scene.nodes.filter((node) => this.shows(node) && this.inSight(node));
    const radius = nodes.length > 400 ? 2 : 4;
    for (const net of new Set(nodes.map((node) => netColour(node.net)))) {
      this.paintDots(nodes.filter((node) => netColour(node.net) === net), net, radius);
    }
    this.paintDots(nodes.filter((node) => node.closed), COLOURS.closed, radius + 2);
    this.paintRings([...nodes.filter((node) => node.net < 0 && !node.closed), ...this.unlinkedCells]);
    this.paintOverNodes(scene);
    const named = nodes.filter((node) => node.name && !this.isCovered(node)).map((node) => ({ text: node.name, point: node }));
    this.paintLabels(scene.labels, 13, 0);
    if (named.length <= MOST_NAMES && scene.labels.length === 0) this.paintLabels(named, 12, 20);
  }

  /** @type {Point[]} */
  unlinkedCells = [];
  /** Ground that is less than this above a point is the point's own. */
  headroom = 0;

  /**
   * @param {Point[]} points
   * @param {string} colour
   * @param {number} radius In pixels.
   * @param {boolean} square
   */
  paintDots(points, colour, radius, square = points.length > MOST_ROUND_DOTS) {
    const { pen } = this;
    pen.fillStyle = colour;
    pen.beginPath();
    for (const point of points) {
      if (!this.shows(point) || !this.inSight(point)) continue;
      const [x, y] = this.onScreen(point);
      if (square) {
        pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      } else {
        pen.moveTo(x + radius, y);
        pen.arc(x, y, radius, 0, 2 * Math.PI);
      }
    }
    pen.fill();
  }

  /** @param {Point[]} points */
  paintRings(points) {
    const { pen } = this;
    pen.strokeStyle = COLOURS.closed;
    pen.lineWidth = 2;
    for (const point of points.slice(0, MOST_ROUND_DOTS)) {
      pen.beginPath();
      pen.arc(...this.onScreen(point), 10, 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  /** What lies on other floors, or under them, is dashed. @param {Point[]} points */
  paintRoute(points) {
    const lines = linesThrough(this.scene?.ground ? inShortSteps(points, this.scene.ground.size / STEPS_ACROSS_GROUND) : points);
    const hidden = new Set(lines.filter((line) => line.some((end) => !this.shows(end) || this.isCovered(end))));
    const open = lines.filter((line) => !hidden.has(line));
    this.pen.setLineDash([3, 8]);
    this.paintLines([...hidden], this.scene?.ground ? COLOURS.next : COLOURS.later, 3, () => true);
    this.pen.setLineDash([]);
    this.paintLines(open, COLOURS.next, 7);
    this.paintArrows(open, COLOURS.paper, 2, true);
  }

  /** It is faint if it is on another floor. @type {(point: Point | undefined, letter: string) => void} */
  paintEnd(point, letter) {
    this.pen.globalAlpha = point && this.shows(point) ? 1 : 0.4;
    this.paintDisc(point && { x: point.x, y: point.y, floor: this.floor }, 11, letter === "A" ? COLOURS.paper : COLOURS.next, letter === "A" ? COLOURS.next : COLOURS.paper, letter);
    this.pen.globalAlpha = 1;
  }
}
