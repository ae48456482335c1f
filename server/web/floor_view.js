// The picker's view: one floor of a map, and a route over it.
import { COLOURS, PlanView } from "./plan_view.js";
import { linesThrough } from "./scene.js";

/** @import {Position} from "./gateway.js" */
/** @import {Point, Scene} from "./scene.js" */
/** @typedef {{positions: Position[], mark: string}} Stretch A leg, and what to write at its end. */

const LEAST_PIXELS_A_METRE = 6;
// How much to show around the next walk: less on a small canvas, or the walk would be a dot.
const MAX_METRES_AROUND = 15;
const CANVAS_PIXELS_A_METRE_AROUND = 30;
// The zoom buttons are on the right, and those of the floors on top.
const MARGIN = { left: 24, right: 76, top: 24, bottom: 28 };
const FLOOR_BUTTONS_HEIGHT = 48;

export class FloorView extends PlanView {
  /** @type {Stretch[]} */
  route = [];
  whole = false;
  // Where the next walk ends, to notice when that changes.
  goal = "";

  /**
   * @param {Scene | null} scene
   * @param {number} floor
   * @param {Stretch[]} route
   */
  show(scene, floor, route) {
    if (floor !== this.floor) this.view.fitted = true;
    Object.assign(this, { scene, floor, route });
    const goal = JSON.stringify(route[0]?.positions.at(-1) ?? null);
    if (goal !== this.goal) {
      this.whole = false;
      if (!this.view.fitted) this.centreOnNextWalk();
    }
    this.goal = goal;
    this.repaint();
  }

  margin() {
    const hasFloors = (this.scene?.floors.length ?? 0) > 1;
    return { ...MARGIN, top: MARGIN.top + (hasFloors ? FLOOR_BUTTONS_HEIGHT : 0) };
  }

  /** The part of the first leg that is on this floor. */
  nextWalk() {
    const { scene } = this;
    return scene ? (this.route[0]?.positions ?? []).map((position) => scene.flatten(position)).filter((point) => this.shows(point)) : [];
  }

  /** Keeps the picker's zoom. If the whole walk does not fit at that, its end is put in the middle. */
  centreOnNextWalk() {
    const walk = this.nextWalk();
    if (walk.length === 0) return;
    const { scale } = this.view;
    this.fitTo(walk);
    if (this.view.scale < scale) this.fitTo(walk.slice(-1));
    const { left, right, top, bottom } = this.margin();
    const [x, y] = [(left + this.canvas.clientWidth - right) / 2, (top + this.canvas.clientHeight - bottom) / 2];
    this.zoom(scale / this.view.scale, x, y);
  }

  /** @param {boolean} whole Otherwise a large floor is shown around the first leg. */
  fit(whole) {
    this.whole = whole;
    this.view.fitted = true;
    this.repaint();
  }

  /** @param {Scene} scene */
  frameFloor(scene) {
    super.frameFloor(scene);
    const leg = this.nextWalk();
    const hasRacks = scene.floors[this.floor].racks.length > 0;
    if (this.whole || !hasRacks || leg.length === 0 || this.view.scale >= LEAST_PIXELS_A_METRE) return;
    const wholeFloor = this.view;
    const around = Math.min(MAX_METRES_AROUND, this.canvas.clientHeight / CANVAS_PIXELS_A_METRE_AROUND);
    this.fitTo(leg.flatMap(({ x, y, floor }) => [-around, around].map((step) => ({ x: x + step, y: y + step, floor }))));
    if (this.view.scale < wholeFloor.scale) this.view = wholeFloor;
  }

  /** @param {Scene} scene */
  paint(scene) {
    super.paint(scene);
    const route = this.route.map(({ positions }) => positions.map((position) => scene.flatten(position)));
    const [next = [], ...later] = route.map(linesThrough);
    this.paintLines(later.flat(), COLOURS.later, 4);
    this.paintLines(next, COLOURS.next, 11);
    this.paintArrows(next, COLOURS.paper, 3, true);
    this.paintLabels(scene.labels, 15, 0);
    this.paintMarks(route);
  }

  /** @param {Point[][]} route */
  paintMarks(route) {
    for (let i = route.length - 1; i >= 0; i--) {
      const [radius, fill, ink] = i === 0 ? [17, COLOURS.next, COLOURS.paper] : [12, COLOURS.paper, COLOURS.next];
      if (i === 0 && route[0].length > 1) this.paintDisc(route[0][0], 9, COLOURS.paper, "", "");
      if (this.route[i].mark || i === 0) this.paintDisc(route[i][route[i].length - 1], radius, fill, ink, this.route[i].mark);
    }
  }
}
