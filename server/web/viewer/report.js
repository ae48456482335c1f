// A map's report, for the agent with no profile and for each profile.
import { formatNumber } from "./display.js";
import { make, makeButton } from "../dom.js";

/** @import {Position} from "../gateway.js" */
/** @import {MapNode, Region, Report} from "./map_details.js" */
/** @typedef {(node: MapNode, profile: string) => void} Visit */

/** @type {(position: Position) => MapNode} */
const spotAt = (position) => ({ id: "", name: "", position });
/** @param {Region[]} regions */
const examplesOf = (regions) => regions.map(({ examples, point }) => (point ? spotAt(point) : (examples.find(({ name }) => name) ?? examples[0])));

/**
 * @param {Report} report
 * @param {(node: MapNode) => void} visit Each finding's button goes to its next example.
 */
function makeFindings(report, visit) {
  const isSurface = report.nets[0]?.point !== undefined;
  /** @type {[number, string, MapNode[]][]} */
  const findings = [
    [Number(report.netCount) - 1, isSurface ? "Cut-off islands" : "Cut-off nets", examplesOf(report.nets.slice(1))],
    [Number(report.unlinkedNodeCount), "Unlinked nodes", report.unlinkedNodes],
    [Number(report.trapCount), "One-way traps", examplesOf(report.traps)],
    [Number(report.noEntryRegionCount), "Regions with no way in", examplesOf(report.noEntryRegions)],
    [Number(report.closedPassageCount), "Passages closed by coarsening", report.closedPassages.map(spotAt)],
    [Number(report.openedPassageCount), "Walls opened by coarsening", report.openedPassages.map(spotAt)],
  ];
  const buttons = findings.filter(([count]) => count > 0).map(([count, title, nodes]) => {
    let next = 0;
    return makeButton(`${title}: ${formatNumber(count)}`, () => visit(nodes[next++ % nodes.length]));
  });
  if (buttons.length > 0) return buttons;
  if (Number(report.netCount) === 0) return [make("span", "faint", "Nothing is open.")];
  const nodes = Number(report.closedNodeCount) > 0 ? "open node" : "node";
  return [make("span", "good", isSurface ? "All of the ground is connected." : `Every ${nodes} can reach every other.`)];
}

/**
 * @param {Report | undefined} report
 * @param {string} chosen The profile that comes first.
 * @param {Visit} visit
 * @returns {HTMLElement[]} A row for each profile.
 */
export function makeReport(report, chosen, visit) {
  if (!report) return [];
  const all = [{ name: "", report }, ...report.profiles];
  return [...all.filter(({ name }) => name === chosen), ...all.filter(({ name }) => name !== chosen)].map(({ name, report: own }) => {
    const title = all.length > 1 ? [make("b", "", `${name || "Any agent"}:`)] : [];
    return make("div", "findings", ...title, ...makeFindings(own, (node) => visit(node, name)));
  });
}
