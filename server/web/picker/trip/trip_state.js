// What is known about a trip, as plain data that can be stored, and what follows from it.
// A line of the list is named by its index in `picks`.
import { isBare } from "../pick_list.js";

/** @import {Leg, Place, Position} from "../../gateway.js" */
/** @import {Pick} from "../pick_list.js" */
/** @typedef {{map: string, profile: string, start: string, end: string}} Terms An empty end is anywhere. */
/** @typedef {"empty" | "closed" | "unreachable" | "unknown"} Trouble Why a line cannot be picked from a bin. */
/**
 * @typedef {object} Stop
 * @property {string} bin
 * @property {number[]} picks With none, the stop is the trip's end.
 * @property {Leg | null} leg Null until it has been planned from the stop before.
 * @property {Position | null} position Null until the server has said.
 */
/** @typedef {"picked" | "skipped" | "empty"} Result */
/** @typedef {{stop: Stop, result: Result, from: Place}} Step Its stop has only the lines that it dealt with. */
/**
 * @typedef {object} State
 * @property {Terms} terms
 * @property {Pick[]} picks
 * @property {Place} here
 * @property {Stop[]} route What is left.
 * @property {boolean} pinned Whether the route's first stop must stay first.
 * @property {number[]} waiting Lines that no bin can supply for now.
 * @property {number[]} guessed Lines whose spare bin was taken without asking the server which is best.
 * @property {Record<number, Trouble>} troubles By line, what the map has against the list's own bin.
 * @property {Step[]} steps What has been done, in order.
 * @property {string} revision Of the map, when the route was planned; empty if that is due again.
 * @property {string} notice
 */

/** The lines that are shown, and that the next tap deals with. @param {State} state */
export function currentLines({ route, picks }) {
  const lines = route[0]?.picks ?? [];
  return lines.every((line) => isBare(picks[line])) ? lines : lines.slice(0, 1);
}

/** Those, and the bin's other lines for the same item. @param {State} state */
export function linesOfCurrentItem(state) {
  const shown = currentLines(state);
  const item = state.picks[shown[0]]?.item;
  return (state.route[0]?.picks ?? []).filter((line) => shown.includes(line) || (item !== "" && state.picks[line].item === item));
}

/** @type {(state: State, result: Result) => number[]} */
export const linesThatWere = ({ steps }, result) => steps.flatMap((step) => (step.result === result ? step.stop.picks : []));

/** The lines that are neither picked nor skipped. @param {State} state */
export const openLines = ({ route, waiting }) => [...route.flatMap((stop) => stop.picks), ...waiting];

/** The bin that the route has for each line. @param {Stop[]} route */
export const binsOf = (route) => new Map(route.flatMap(({ picks, bin }) => picks.map((line) => [line, bin])));

/** Where the picker last stood, unless that is the start. A bin may be skipped from afar. @param {State} state */
export const lastVisited = ({ steps }) => steps.filter(({ result }) => result !== "skipped").at(-1)?.stop;

/** How many stops came before the route's first. @param {State} state */
export function stopsBehind({ steps, route }) {
  return steps.filter(({ stop }, i) => stop.bin !== (steps[i + 1]?.stop ?? route[0])?.bin).length;
}

/** @type {(state: State, line: number) => Trouble | undefined} */
export function troubleOf({ steps, picks, troubles }, line) {
  const wasEmpty = steps.some(({ result, stop }) => result === "empty" && stop.bin === picks[line].bin && stop.picks.includes(line));
  return wasEmpty ? "empty" : troubles[line];
}

/** The line's spare bins, less those that were found to have none of its item. @type {(state: State, line: number) => string[]} */
export function sparesLeft({ steps, picks }, line) {
  const { bin, item, spareBins } = picks[line];
  const isSameItem = (/** @type {number} */ other) => other === line || (item !== "" && picks[other].item === item);
  const emptied = steps.filter(({ result, stop }) => result === "empty" && stop.picks.some(isSameItem)).map(({ stop }) => stop.bin);
  return [...new Set(spareBins)].filter((spare) => spare !== bin && !emptied.includes(spare));
}
