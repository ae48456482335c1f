// The picker's view: one floor of a map, and a route over it.
import { COLOURS, PlanView } from "./plan_view.js";
import { linesThrough } from "./scene.js";

/** @import {Position} from "./gateway.js" */
/** @import {Point, Scene} from "./scene.js" */
/** @typedef {{positions: Position[], mark: string}} Stretch A leg, and what to write at its end. */

const LEAST_PIXELS_A_METRE = 6;
const AROUND_LEG = 15;

export class FloorView extends PlanView {
  /** @type {Stretch[]} */
  route = [];
  whole = false;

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

  /** @param {Scene} scene */
  frameFloor(scene) {
    super.frameFloor(scene);
    const leg = (this.route[0]?.positions ?? []).map((position) => scene.flatten(position)).filter((point) => this.shows(point));
    const hasRacks = scene.floors[this.floor].racks.length > 0;
    if (this.whole || !hasRacks || leg.length === 0 || this.view.scale >= LEAST_PIXELS_A_METRE) return;
    this.fitTo(leg.flatMap(({ x, y, floor }) => [-AROUND_LEG, AROUND_LEG].map((step) => ({ x: x + step, y: y + step, floor }))));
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
      if (i === 0) this.paintDisc(route[0][0], 9, COLOURS.paper, "", "");
      if (this.route[i].mark || i === 0) this.paintDisc(route[i][route[i].length - 1], radius, fill, ink, this.route[i].mark);
    }
  }
}
