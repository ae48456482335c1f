// Calls to the server's JSON gateway, and the parts of its replies that the pages read.
import { askForToken, currentToken } from "./token.js";

/** @typedef {{x: number, y: number, z: number}} Position */
/** @typedef {{name: string} | {id: string} | {position: Position}} Place */
/** @typedef {{name: string, revision: string, depots: string[], profiles: {name: string}[]}} MapState */
/** @typedef {{cost: number, nodeIds: string[], positions: Position[], edges: {name: string, tags: string[]}[]}} Leg */
/** @typedef {{index: number, outcome: string, detail: string, suggestion: string}} Problem */
/**
 * @typedef {object} TourReply
 * @property {string} revision
 * @property {string} outcome
 * @property {number} cost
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
/** @typedef {{points: number[], pointCounts: number[], islands: number[], walls: boolean[], corners: number[]}} SurfaceDrawing */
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
 * @property {boolean} tooLarge
 * @property {{ids: string[], points: number[], names: string[], nets: number[], closed: boolean[]}} [nodes]
 * @property {string[]} gridNetRows
 * @property {{x: number, y: number, yaw: number, resolution: number}} [gridFrame]
 * @property {number} tileSize
 * @property {number[]} terrainCosts
 * @property {number[]} wallLines
 * @property {number[]} areaLines
 * @property {SurfaceDrawing} [surface]
 */

const TIMEOUT_MS = 8000;
// A change may have to build a large map anew.
const CHANGE_TIMEOUT_MS = 120000;

/** The server did not answer, or cannot yet. Trying again may help. */
export class Unavailable extends Error {}

/** The server has said no. */
export class Refused extends Error {
  /**
   * @param {string} message
   * @param {string} code Such as "not_found".
   */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} options With a `signal`, there is no time limit.
 * @param {boolean} isChange Whether it needs the admin token, if the server has one.
 * @returns {Promise<{text: string, serverMs: number}>}
 */
export async function ask(path, options = {}, isChange = false) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), isChange ? CHANGE_TIMEOUT_MS : TIMEOUT_MS);
  const token = currentToken(isChange);
  let response, text;
  try {
    response = await fetch(path, { ...options, headers: { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) }, signal: options.signal ?? abort.signal });
    text = await response.text();
  } catch {
    throw new Unavailable("The server cannot be reached.");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return { text, serverMs: Number(response.headers.get("Server-Timing")?.split("dur=")[1]) };
  const needsToken = (response.status === 401 || /needs the admin token/.test(text)) && !options.keepalive;
  if (needsToken && (token !== currentToken(isChange) || (await askForToken(isChange)))) return ask(path, options, isChange);
  if (needsToken) throw new Refused(isChange ? "That needs the admin token." : "This server needs a token. Reload the page to enter it.", "permission_denied");
  // What is not JSON comes from a proxy.
  const { message, code } = text.startsWith("{") ? JSON.parse(text) : { message: `The server answered ${response.status}.`, code: "" };
  throw response.status >= 500 ? new Unavailable(message) : new Refused(message, code);
}

/** Whether the server lets this token query. @param {string} token */
export async function acceptsToken(token) {
  const abort = new AbortController();
  setTimeout(() => abort.abort(), TIMEOUT_MS);
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
  const response = await fetch("signpost.v1.MapService/ListMaps", { method: "POST", headers, body: '{"pageSize": 1}', signal: abort.signal }).catch(() => null);
  return response?.ok ?? false;
}

/**
 * @param {string} method Such as "PathService/PlanTour".
 * @param {object} request
 * @returns {Promise<any>} The reply, with the time that the server took as `serverMs`.
 */
export async function call(method, request) {
  const headers = { "Content-Type": "application/json", "Connect-Timeout-Ms": `${TIMEOUT_MS / 2}` };
  const { text, serverMs } = await ask(`signpost.v1.${method}`, { method: "POST", headers, body: JSON.stringify(request) });
  return { ...JSON.parse(text), serverMs };
}

/**
 * As call(), for a method that changes a map.
 * @param {string} method
 * @param {object} request
 * @param {boolean} keepalive Whether it should go out even if the page closes.
 * @returns {Promise<any>}
 */
export async function change(method, request, keepalive = false) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request), keepalive };
  return JSON.parse((await ask(`signpost.v1.${method}`, options, true)).text);
}
