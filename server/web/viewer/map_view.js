// The viewer's view: a map with its nodes and nets, and whatever the chosen tool paints over it.
import { netColour } from "../cell_image.js";
import { COLOURS, PlanView } from "../plan_view.js";
import { linesThrough } from "../scene.js";

/** @import {Point, Scene, SceneNode} from "../scene.js" */

const MOST_ROUND_DOTS = 5000;
const MOST_NAMES = 150;
const TAP_SLACK = 6;
const KEY_STEP = 80;

export class MapView extends PlanView {
  /** @type {(scene: Scene) => void} */
  paintUnderNodes = () => {};
  /** @type {(scene: Scene) => void} */
  paintOverNodes = () => {};
  /** @type {(point: Point) => void} */
  onTap = () => {};

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    super(canvas);
    /** @type {PointerEvent | null} */
    let pressed = null;
    canvas.addEventListener("pointerdown", (event) => (pressed = event.isPrimary && event.button === 0 ? event : null));
    canvas.addEventListener("pointermove", (event) => {
      if (pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > TAP_SLACK) pressed = null;
    });
    canvas.addEventListener("pointerup", (event) => pressed && this.onTap(this.underPixel(event.offsetX, event.offsetY)));
    canvas.addEventListener("keydown", (event) => this.onKey(event));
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
      if (distance < least && this.shows(node)) [best, least] = [node, distance];
    }
    return best;
  }

  /** @param {Scene} scene */
  paint(scene) {
    super.paint(scene);
    const { pen } = this;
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
    this.paintRings([...nodes.filter((node) => node.net < 0), ...this.unlinkedCells]);
    this.paintOverNodes(scene);
    const named = nodes.filter((node) => node.name).map((node) => ({ text: node.name, point: node }));
    this.paintLabels(scene.labels, 13, 0);
    if (named.length <= MOST_NAMES && scene.labels.length === 0) this.paintLabels(named, 12, 20);
  }

  /** @type {Point[]} */
  unlinkedCells = [];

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

  /** What lies on other floors is dashed. @param {Point[]} points */
  paintRoute(points) {
    const lines = linesThrough(points);
    this.pen.setLineDash([3, 8]);
    this.paintLines(lines, COLOURS.later, 3, ([a, b]) => !this.shows(a) || !this.shows(b));
    this.pen.setLineDash([]);
    this.paintLines(lines, COLOURS.next, 7);
    this.paintArrows(lines, COLOURS.paper, 2, true);
  }

  /** It is faint if it is on another floor. @type {(point: Point | undefined, letter: string) => void} */
  paintEnd(point, letter) {
    this.pen.globalAlpha = point && this.shows(point) ? 1 : 0.4;
    this.paintDisc(point && { ...point, floor: this.floor }, 11, letter === "A" ? COLOURS.paper : COLOURS.next, letter === "A" ? COLOURS.next : COLOURS.paper, letter);
    this.pen.globalAlpha = 1;
  }
}
