// The viewer: a map's size, layers, compile progress and report.
import { byId, make, makeButton } from "../dom.js";
import { formatNumber, showFacts } from "./tool.js";

/** @import {Position} from "../gateway.js" */
/** @typedef {{id: string, name: string, position?: Position}} MapNode */
/** @typedef {{nodeCount: string, examples: MapNode[], point?: Position}} Region */
/**
 * @typedef {object} Report
 * @property {string} netCount
 * @property {Region[]} nets
 * @property {string} unlinkedNodeCount
 * @property {MapNode[]} unlinkedNodes
 * @property {string} trapCount
 * @property {Region[]} traps
 * @property {string} noEntryRegionCount
 * @property {Region[]} noEntryRegions
 * @property {string} closedPassageCount
 * @property {Position[]} closedPassages
 * @property {string} openedPassageCount
 * @property {Position[]} openedPassages
 */
/**
 * @typedef {object} MapDetails
 * @property {string} name
 * @property {string} revision
 * @property {string} hash
 * @property {string} pendingHash
 * @property {boolean} compiling
 * @property {string} error
 * @property {{layer: string, fraction: number}} [progress]
 * @property {{kind: string, state: string, reason: string}[]} layers
 * @property {{name: string}[]} profiles
 * @property {string} nodeCount
 * @property {string} edgeCount
 * @property {string} memoryBytes
 * @property {boolean} hasPositions
 * @property {boolean} hasWaypoints
 * @property {number} gridWidth
 * @property {{polygonCount: string, cornerCount: string, area: number, agentRadius: number, agentHeight: number}} [surface]
 * @property {Report} [report]
 */

/** @param {string} value Such as "LAYER_KIND_TABLE". */
const lastWord = (value) => value.slice(value.lastIndexOf("_") + 1).toLowerCase();

/** @param {MapDetails} map */
export function showState(map) {
  const { surface } = map;
  const layer = lastWord(map.progress?.layer ?? "_unspecified");
  const fraction = map.progress?.fraction ?? 0;
  byId("compiling").hidden = !map.compiling;
  byId("compiling-text").textContent = layer === "unspecified" ? "Compiling" : `Compiling the ${layer}: ${Math.floor(100 * fraction)}%`;
  byId("compiling-bar", HTMLProgressElement).value = fraction;
  showFacts("map-facts", [
    ["Size", surface ? `${formatNumber(surface.polygonCount)} polygons, ${formatNumber(surface.cornerCount)} corners` : `${formatNumber(map.nodeCount)} nodes, ${formatNumber(map.edgeCount)} edges`],
    ["Revision", map.revision === "0" ? "none serves yet" : map.revision],
    ["Memory", `${formatNumber(Number(map.memoryBytes) / 2 ** 20)} MiB`],
    ...(map.error ? [["Failed", map.error]] : []),
  ]);
  byId("layers").replaceChildren(...map.layers.map(({ kind, state, reason }) => Object.assign(make("span", lastWord(state), lastWord(kind)), { title: reason || lastWord(state) })));
}

/**
 * @param {Report | undefined} report
 * @param {(node: MapNode) => void} visit Each finding's button goes to its next example.
 */
export function showReport(report, visit) {
  if (!report) return byId("report").replaceChildren();
  const firsts = (/** @type {Region[]} */ regions) => regions.map(({ examples, point }) => (point ? { id: "", name: "", position: point } : examples[0]));
  const isSurface = report.nets[0]?.point !== undefined;
  /** @type {[number, string, MapNode[]][]} */
  const findings = [
    [Number(report.netCount) - 1, isSurface ? "Cut-off islands" : "Cut-off nets", firsts(report.nets.slice(1))],
    [Number(report.unlinkedNodeCount), "Unlinked nodes", report.unlinkedNodes],
    [Number(report.trapCount), "One-way traps", firsts(report.traps)],
    [Number(report.noEntryRegionCount), "Regions with no way in", firsts(report.noEntryRegions)],
    [Number(report.closedPassageCount), "Passages closed by coarsening", report.closedPassages.map((position) => ({ id: "", name: "", position }))],
    [Number(report.openedPassageCount), "Walls opened by coarsening", report.openedPassages.map((position) => ({ id: "", name: "", position }))],
  ];
  const buttons = findings.filter(([count]) => count > 0).map(([count, title, nodes]) => {
    let next = 0;
    return makeButton(`${title}: ${formatNumber(count)}`, () => visit(nodes[next++ % nodes.length]));
  });
  byId("report").replaceChildren(...(buttons.length > 0 ? buttons : [make("span", "good", isSurface ? "All of the ground is connected." : "Every node can reach every other.")]));
}
