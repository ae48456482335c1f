// Calls to the server's JSON gateway, and the parts of its replies that the pages read.

/** @typedef {{x: number, y: number, z: number}} Position */
/** @typedef {{name: string} | {id: string}} Place */
/** @typedef {{name: string, revision: string, depots: string[], profiles: {name: string}[]}} MapState */
/** @typedef {{cost: number, nodeIds: string[], positions: Position[], edges: {name: string, tags: string[]}[]}} Leg */
/** @typedef {{index: number, outcome: string, detail: string, suggestion: string}} Problem */
/**
 * @typedef {object} TourReply
 * @property {string} revision
 * @property {number[]} order
 * @property {Leg[]} legs
 * @property {Problem[]} problems
 * @property {string} detail
 */
/**
 * @typedef {object} Floor
 * @property {string} name
 * @property {number} z
 * @property {{x: number, y: number, sizeX: number, sizeY: number}[]} racks
 * @property {{text: string, x: number, y: number}[]} labels
 */
/**
 * @typedef {object} Drawing
 * @property {string} revision
 * @property {{floors: Floor[]}} floorPlan
 * @property {number[]} twoWayLines
 * @property {number[]} oneWayLines
 * @property {number[]} closedLines
 * @property {string[]} gridRows
 * @property {string} upAxis
 * @property {boolean} geographic
 */

const TIMEOUT_MS = 8000;

/** The server did not answer, or cannot yet. Trying again may help. */
export class Unavailable extends Error {}

/**
 * @param {string} method Such as "PathService/PlanTour".
 * @param {object} request
 * @returns {Promise<any>}
 */
export async function call(method, request) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
  let response, reply;
  try {
    response = await fetch(`signpost.v1.${method}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "Connect-Timeout-Ms": `${TIMEOUT_MS / 2}` },
      body: JSON.stringify(request),
      signal: abort.signal,
    });
    reply = await response.json();
  } catch {
    throw new Unavailable("The server cannot be reached.");
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) throw new (response.status >= 500 ? Unavailable : Error)(reply.message);
  return reply;
}
