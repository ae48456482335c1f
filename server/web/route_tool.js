// The viewer: the compiled route between two places.
import { byId, make } from "./dom.js";
import { call } from "./gateway.js";
import { formatNumber, formatTime, Latest, placeIn, showFacts } from "./tool.js";

/** @import {Position} from "./gateway.js" */
/** @import {Stage, Tool} from "./tool.js" */

const MOST_STEPS_LISTED = 200;

/**
 * @param {Stage} stage
 * @returns {Tool}
 */
export function routeTool({ view, subject, guarded }) {
  const latest = new Latest();
  const smooth = byId("smooth", HTMLInputElement);
  /** @type {Position[]} */
  let route = [];

  async function update() {
    route = [];
    showFacts("route-facts", []);
    byId("steps").replaceChildren();
    const [start, goal] = [placeIn("start"), placeIn("goal")];
    const request = { ...subject(), start, goal, includePositions: true, includeNames: true, includeEdges: true, smooth: smooth.checked && !smooth.disabled };
    const path = await latest.of(start && goal && call("PathService/FullPath", request));
    if (!path) return;
    if (path.detail) throw new Error(path.detail);
    route = path.points.length > 0 ? path.points : path.positions;
    const steps = Math.max(route.length, path.nodeIds.length) - 1;
    const found = [["Cost", formatNumber(path.cost)], ["Steps", formatNumber(steps)]];
    showFacts("route-facts", [...(steps < 0 ? [["Outcome", "Unreachable"]] : found), ["Server time", formatTime(path.serverMs)]]);
    // Where the route is drawn, only what has a name is worth listing.
    /** @type {string[][]} */
    const rows = path.nodeIds.map((/** @type {string} */ id, /** @type {number} */ i) => [path.names[i] || (route.length > 0 ? "" : id), path.edges[i - 1]?.name ?? ""]);
    const listed = rows.filter(([node, edge]) => node || edge);
    const items = listed.slice(0, MOST_STEPS_LISTED).map(([node, edge]) => make("li", "", node, make("span", "faint", edge && ` by ${edge}`)));
    byId("steps").replaceChildren(...items, ...(listed.length > items.length ? [make("li", "faint", `and ${formatNumber(listed.length - items.length)} more`)] : []));
  }

  smooth.addEventListener("change", () => guarded(update));
  return { update, paintOver: (scene) => view.paintRoute(route.map((position) => scene.flatten(position))) };
}
