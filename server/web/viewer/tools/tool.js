// What the viewer gives its tools, and what it expects of them.

/** @import {Position} from "../../gateway.js" */
/** @import {MapView} from "../map_view.js" */
/** @import {Point, Scene} from "../../scene.js" */
/**
 * @typedef {object} Stage
 * @property {MapView} view
 * @property {() => {map: string, profile: string, minRevision: string}} subject What to ask about.
 * @property {() => Promise<void>} refresh Catches up with the map's revision.
 * @property {() => boolean} compiled Until it is, only live search answers.
 * @property {() => number} agentRadius Of a surface; otherwise 0.
 * @property {() => (Position | undefined)[]} ends Where the start and the goal were put.
 * @property {(work: () => Promise<unknown>) => Promise<void>} guarded Runs it, and shows its error, or ends the last one.
 */
/**
 * @typedef {object} Tool
 * @property {() => Promise<void>} update The map or the places have changed.
 * @property {() => void} stop Another tool is chosen, or the map is replaced or gone. It forgets its answer.
 * @property {(point: Point) => Promise<void>} [tap] In place of choosing places.
 * @property {(scene: Scene) => void} [paintUnder]
 * @property {(scene: Scene) => void} [paintOver]
 */

export {};
