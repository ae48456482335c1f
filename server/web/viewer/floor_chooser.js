// Which heights are shown: a floor, all of them, or any range.
import { offer } from "./display.js";
import { byId } from "../dom.js";
import { ALL_FLOORS } from "../plan_view.js";

/** @import {MapView} from "./map_view.js" */
/** @import {Point, Scene} from "../scene.js" */

const RANGE = "range";

/** Whether its heights are storeys, and not steps of a slope. @param {Scene} scene */
function hasLevelFloors({ drawing, floors, twoWay, oneWay }) {
  const lines = [...twoWay, ...oneWay];
  return floors.length > 1 && (drawing.floorPlan.floors.length > 0 || 2 * lines.filter(([a, b]) => a.floor === b.floor).length >= lines.length);
}

export class FloorChooser {
  select = byId("floor", HTMLSelectElement);
  limits = ["lowest", "highest"].map((id) => byId(id, HTMLInputElement));

  /** @param {MapView} view */
  constructor(view) {
    this.view = view;
    this.select.addEventListener("change", () => this.apply());
    for (const limit of this.limits) limit.addEventListener("input", () => this.apply());
  }

  /** Keeps the choice if the scene still has it. @param {Scene | null} scene */
  follow(scene) {
    const all = [`${ALL_FLOORS}`, "All"];
    const named = scene?.floors.map(({ name }, i) => [`${i}`, name]) ?? [];
    const heights = [...new Set(scene?.nodes.map(({ height }) => height ?? 0))].sort((a, b) => a - b);
    if (scene?.ground) offer(this.select, [all, ...named.reverse()]);
    else offer(this.select, [...(scene && hasLevelFloors(scene) ? named : []), all, ...(heights.length > 1 ? [[RANGE, "A range of heights"]] : [])]);
    // An empty field sets no limit, and shows how far the map reaches.
    [heights[0], heights.at(-1)].forEach((height, i) => (this.limits[i].placeholder = `${Number((height ?? 0).toPrecision(6))}`));
    this.apply();
  }

  reset() {
    for (const limit of this.limits) limit.value = "";
    this.follow(null);
    // Otherwise "All" would count as the choice for the next map.
    this.select.replaceChildren();
  }

  /** @param {Point} point */
  reveal(point) {
    if (this.view.shows(point) && !this.view.isCovered(point)) return;
    this.select.value = `${point.floor}`;
    if (this.select.value === "") this.select.value = `${ALL_FLOORS}`;
    this.apply();
  }

  apply() {
    const isRange = this.select.value === RANGE;
    const [low, high] = this.limits.map(({ value, valueAsNumber }, i) => (value === "" ? [-Infinity, Infinity][i] : valueAsNumber));
    byId("heights").hidden = !isRange;
    this.view.floor = isRange ? ALL_FLOORS : Number(this.select.value);
    this.view.heights = isRange ? { low, high } : null;
    this.view.repaint();
  }
}
