// The viewer: the compiled route between two places.
import { formatNumber, formatTime, showFacts } from "../display.js";
import { byId, make } from "../../dom.js";
import { call } from "../../gateway.js";
import { placeIn } from "../places.js";
import { COLOURS } from "../../plan_view.js";
import { Latest } from "../turns.js";

/** @import {Position} from "../../gateway.js" */
/** @import {Scene} from "../../scene.js" */
/** @import {Stage, Tool} from "./tool.js" */

const MOST_STEPS_LISTED = 200;

/**
 * @param {Stage} stage
 * @returns {Tool}
 */
export function routeTool({ view, subject, guarded, compiled, ends }) {
  const latest = new Latest();
  const smooth = byId("smooth", HTMLInputElement);
  /** @type {Position[]} */
  let route = [];

  function stop() {
    latest.cancel();
    route = [];
    showFacts("route-facts", []);
    byId("steps").replaceChildren();
  }

  // The old route stays until the new one is there, or it would flicker under a brush.
  async function update() {
    const [start, goal] = [placeIn("start"), placeIn("goal")];
    const request = { ...subject(), start, goal, includePositions: true, includeNames: true, includeEdges: true };
    const ask = () => (compiled() ? call("PathService/FullPath", { ...request, smooth: smooth.checked && !smooth.disabled }) : call("PathService/Search", request));
    const path = await latest.of(start && goal && ask()).finally(stop);
    if (!path) return;
    if (path.detail) throw new Error(path.detail);
    route = path.line?.length > 0 ? path.line : path.positions;
    const steps = Math.max(route.length, path.nodeIds.length) - 1;
    const found = [["Cost", formatNumber(path.cost)], ...(view.scene?.ground ? [] : [["Steps", formatNumber(steps)]])];
    showFacts("route-facts", [...(steps < 0 ? [["Outcome", "Unreachable"]] : found), ["Server time", formatTime(path.serverMs)]]);
    // Where the route is drawn, only what has a name is worth listing.
    /** @type {string[][]} */
    const rows = path.nodeIds.map((/** @type {string} */ id, /** @type {number} */ i) => [path.names[i] || (route.length > 0 && !path.edges[i - 1]?.name ? "" : id), path.edges[i - 1]?.name ?? ""]);
    const listed = rows.filter(([node, edge]) => node || edge);
    const items = listed.slice(0, MOST_STEPS_LISTED).map(([node, edge]) => make("li", "", node, make("span", "faint", edge && ` by ${edge}`)));
    byId("steps").replaceChildren(...items, ...(listed.length > items.length ? [make("li", "faint", `and ${formatNumber(listed.length - items.length)} more`)] : []));
  }

  smooth.addEventListener("change", () => guarded(update));
  /** @param {Scene} scene */
  function paintOver(scene) {
    const points = route.map((position) => scene.flatten(position));
    view.paintRoute(points);
    // A place in a wall, or between nodes, stands for a node nearby.
    ends().forEach((end, i) => end && points.length > 0 && view.paintLines([[scene.flatten(end), points[i * (points.length - 1)]]], COLOURS.closed, 1.5));
  }

  return { update, stop, paintOver };
}
