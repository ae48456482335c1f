// What the server says of a map.
import { call, Refused } from "../gateway.js";

/** @import {Place, Position} from "../gateway.js" */
/** @typedef {{id: string, name: string, position?: Position}} MapNode */
/** @typedef {{nodeCount: string, examples: MapNode[], point?: Position}} Region */
/** @typedef {{closed?: boolean, costFactor?: number, node?: Place, edge?: Record<string, string>, edgeName?: string, tag?: string, area?: {name: string}}} Edit */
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
 * @property {string} closedNodeCount
 * @property {string} closedPassageCount
 * @property {Position[]} closedPassages
 * @property {string} openedPassageCount
 * @property {Position[]} openedPassages
 * @property {{name: string, report: Report}[]} profiles
 */
/**
 * @typedef {object} MapDetails
 * @property {string} name
 * @property {string} revision
 * @property {string} newestRevision
 * @property {number} editCount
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
 * @property {number} gridHeight
 * @property {{polygonCount: string, cornerCount: string, area: number, agentRadius: number, agentHeight: number}} [surface]
 * @property {Report} [report]
 */

const MAX_EDITS_LISTED = 8;

/**
 * @param {string} map
 * @param {string} minRevision
 * @returns {Promise<MapDetails | null>} Null if there is no such map.
 */
export async function getMap(map, minRevision = "0") {
  try {
    return (await call("MapService/GetMap", { map, minRevision })).map;
  } catch (error) {
    if (error instanceof Refused && error.code === "not_found") return null;
    throw error;
  }
}

/** Of the newest upload, whether it serves or not. @param {MapDetails} map */
export const newestHash = (map) => map.pendingHash || map.hash;

/** @type {(edit: Edit, map?: MapDetails) => string} */
function describeTarget({ node, edge, edgeName, tag, area }, map) {
  const cell = node && "id" in node ? Number(node.id) : -1;
  if (map && cell >= 0 && cell < map.gridWidth * map.gridHeight) return `the cell ${cell % map.gridWidth},${Math.floor(cell / map.gridWidth)}`;
  if (node && "position" in node) return `the place ${node.position.x},${node.position.y}`;
  if (node) return "name" in node ? `"${node.name}"` : `node ${node.id}`;
  if (edge) return `the edge from ${edge.sourceName || edge.source} to ${edge.targetName || edge.target}`;
  if (area) return `the area "${area.name}"`;
  return tag ? `the tag "${tag}"` : `the edge "${edgeName}"`;
}

/**
 * @param {Edit[]} edits
 * @param {MapDetails} [map] That they were made on, if that is known.
 */
export function describeEdits(edits, map) {
  const kindOf = (/** @type {Edit} */ { closed }) => (closed === undefined ? "a cost factor on" : closed ? "the closing of" : "the opening of");
  const listed = edits.slice(0, MAX_EDITS_LISTED).map((edit) => `${kindOf(edit)} ${describeTarget(edit, map)}`);
  return listed.join(", ") + (edits.length > MAX_EDITS_LISTED ? `, and ${edits.length - MAX_EDITS_LISTED} more` : "");
}
