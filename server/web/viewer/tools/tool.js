// What the viewer's tools share.
import { byId, make } from "../dom.js";

/** @import {Place, Position} from "../gateway.js" */
/** @import {MapView} from "./map_view.js" */
/** @import {Point, Scene} from "../scene.js" */
/**
 * @typedef {object} Stage
 * @property {MapView} view
 * @property {() => {map: string, profile: string}} subject What to ask about.
 * @property {() => Promise<void>} refresh Catches up with the map's revision.
 * @property {() => boolean} compiled Until it is, only live search answers.
 * @property {() => number} agentRadius Of a surface; otherwise 0.
 * @property {() => (Position | undefined)[]} ends Where the start and the goal were put.
 * @property {(work: () => Promise<unknown>) => Promise<void>} guarded Runs it, and shows its error.
 */
/**
 * @typedef {object} Tool
 * @property {() => Promise<void>} update The map or the places have changed.
 * @property {() => void} [stop] Another tool or map is chosen.
 * @property {(point: Point) => Promise<void>} [tap] In place of choosing places.
 * @property {(scene: Scene) => void} [paintUnder]
 * @property {(scene: Scene) => void} [paintOver]
 */

/**
 * Reads an id, a position or a name, as the command line does.
 * @param {string} field
 * @returns {Place | null}
 */
export function placeIn(field) {
  const text = byId(field, HTMLInputElement).value.trim();
  if (text === "") return null;
  if (/^-?\d+$/.test(text)) return { id: text };
  const numbers = text.split(",").map((part) => (part.trim() === "" ? NaN : Number(part)));
  if (numbers.length < 2 || numbers.length > 3 || numbers.some(Number.isNaN)) return { name: text.replace(/^name:/, "") };
  return { position: { x: numbers[0], y: numbers[1], z: numbers[2] ?? 0 } };
}

/** @param {number | string} value */
export function formatNumber(value) {
  return Number(value).toLocaleString("en", { maximumFractionDigits: 2 });
}

/** @param {number} ms */
export function formatTime(ms) {
  const [value, unit] = ms < 1 ? [ms * 1000, "µs"] : ms < 1000 ? [ms, "ms"] : [ms / 1000, "s"];
  return `${value.toLocaleString("en", { maximumSignificantDigits: value < 100 ? 2 : 3 })} ${unit}`;
}

/**
 * @param {string} id Of a description list.
 * @param {string[][]} rows Terms and values.
 */
export function showFacts(id, rows) {
  byId(id).replaceChildren(...rows.flatMap(([term, value]) => [make("dt", "", term), make("dd", "", value)]));
}

/** Lets only the newest of overlapping requests take effect. */
export class Latest {
  turn = 0;

  cancel() {
    this.turn++;
  }

  /**
   * @template T
   * @param {Promise<T> | T} request
   * @returns {Promise<T>} Never settles if a newer one has been made.
   */
  of(request) {
    const turn = ++this.turn;
    return new Promise((resolve, reject) => {
      Promise.resolve(request).then(
        (value) => turn === this.turn && resolve(value),
        (error) => turn === this.turn && reject(error),
      );
    });
  }
}
