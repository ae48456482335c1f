// Keeps the trip in the browser, so that a reload loses nothing.
import { BLANK_PICK } from "../pick_list.js";

/** @import {Leg, Place} from "../../gateway.js" */
/** @import {State, Stop, Terms} from "./trip_state.js" */
/** @typedef {{picks: number[], leg: Leg | null}} StopVersion1 */
/**
 * @typedef {object} StateVersion1
 * @property {Terms} terms
 * @property {{bin: string, group: number, about: string}[]} picks
 * @property {Place} here
 * @property {StopVersion1[]} route
 * @property {number[]} blocked
 * @property {number[]} unknown
 * @property {{stop: StopVersion1, picked: boolean, from: Place}[]} steps
 */

const KEY = "signpost.picker.trip.2";
const KEY_VERSION_1 = "signpost.picker.trip.1";

/**
 * @param {StateVersion1} old
 * @returns {State}
 */
function upgrade({ terms, picks, here, route, blocked, unknown, steps }) {
  /** @type {(stop: StopVersion1) => Stop} */
  const upgradeStop = (stop) => ({ ...stop, bin: picks[stop.picks[0]]?.bin ?? terms.end, position: stop.leg?.positions.at(-1) ?? null });
  return {
    terms,
    picks: picks.map(({ bin, group, about }) => ({ ...BLANK_PICK, bin, group, item: about })),
    here,
    route: route.map(upgradeStop),
    pinned: true,
    waiting: [...blocked, ...unknown],
    guessed: [],
    troubles: Object.fromEntries([...blocked.map((line) => [line, "unreachable"]), ...unknown.map((line) => [line, "unknown"])]),
    steps: steps.map(({ stop, picked, from }) => ({ stop: upgradeStop(stop), result: picked ? "picked" : "skipped", from })),
    revision: "",
    notice: "",
  };
}

/** @returns {State | null} */
export function loadTrip() {
  try {
    // Saving removes the older form, so if there is one, it was written last.
    const old = JSON.parse(localStorage.getItem(KEY_VERSION_1) ?? "null");
    const state = old ? upgrade(old) : JSON.parse(localStorage.getItem(KEY) ?? "null");
    return state?.terms && state.route ? state : null;
  } catch {
    return null;
  }
}

/** @param {State | null} state */
export function saveTrip(state) {
  try {
    localStorage.removeItem(KEY_VERSION_1);
    localStorage.setItem(KEY, JSON.stringify(state));
  } catch {
    if (state) state.notice = "This browser cannot store the list, so do not reload the page.";
  }
}
