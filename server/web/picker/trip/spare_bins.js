// Chooses, for a line whose own bin is empty or cut off, the spare bin that adds least walking.
//
// The spare bins are ranked by the detour from the route as it is. That can mislead, since another
// order of the stops may suit a bin better, so the most promising each get a tour of their own.
import { call } from "../../gateway.js";
import { askForTour, groupOf } from "./tour.js";
import { binsOf, sparesLeft } from "./trip_state.js";

/** @import {Place} from "../../gateway.js" */
/** @import {Ends, Tour} from "./tour.js" */
/** @import {State} from "./trip_state.js" */

const MAX_TOURS_COMPARED = 8;
// A longer tour is not settled within the time limit, so its cost says less than the detour does.
const MAX_STOPS_COMPARED = 60;
const TRIAL_TIME_LIMIT = "0.25s";

/** @type {(state: State, starts: Place[], goals: Place[]) => Promise<(start: number, goal: number) => number>} */
async function askForCosts({ terms: { map, profile } }, starts, goals) {
  const { costs } = await call("PathService/CostMatrix", { map, profile, starts, goals });
  return (start, goal) => Number(costs[start * goals.length + goal]);
}

/**
 * @param {State} state
 * @param {Ends} ends
 * @param {Tour} tour
 * @param {number} line
 * @returns {Promise<string[]>} The spare bins that can be reached, the shortest detour first.
 */
async function rankByDetour(state, ends, { route }, line) {
  const bins = sparesLeft(state, line);
  const spares = bins.map((name) => ({ name }));
  const places = [ends.start, ...route.map(({ bin }) => ({ name: bin }))];
  const [costThere, costOn] = await Promise.all([askForCosts(state, places, spares), askForCosts(state, spares, places)]);

  // Gap n lies between places n and n + 1. The line may go in those that keep the groups in order.
  const { group } = state.picks[line];
  const groups = route.map(({ bin, picks }) => (picks.length > 0 ? groupOf(state, picks[0], bin) : Infinity));
  const gaps = [...places.keys()].filter((gap) => (groups[gap - 1] ?? -Infinity) <= group && group <= (groups[gap] ?? Infinity));
  /** @type {(spare: number, gap: number) => number} */
  const detourIn = (spare, gap) => costThere(gap, spare) + (gap < route.length ? costOn(spare, gap + 1) - (route[gap].leg?.cost ?? 0) : 0);
  return bins
    .map((bin, spare) => ({ bin, detour: Math.min(...gaps.map((gap) => detourIn(spare, gap))) }))
    .filter(({ detour }) => detour < Infinity)
    .sort((a, b) => a.detour - b.detour)
    .map(({ bin }) => bin);
}

/**
 * @param {State} state
 * @param {Ends} ends
 * @param {Tour} tour Of the other lines.
 * @param {number} line
 * @returns {Promise<Tour | null>} With the line at a spare bin; null if none will do.
 */
export async function addAtSpareBin(state, ends, tour, line) {
  if (sparesLeft(state, line).length === 0) return null;
  /** @param {string} bin */
  const tryBin = async (bin) => {
    const trial = await askForTour(state, ends, binsOf(tour.route).set(line, bin), TRIAL_TIME_LIMIT);
    return trial.detail || trial.failures.length > 0 ? null : trial;
  };

  // The picker may be on the way to a spare bin that was offered before.
  const offered = binsOf(state.route).get(line);
  if (offered && offered !== state.picks[line].bin && !state.guessed.includes(line)) {
    const trial = await tryBin(offered);
    if (trial) return trial;
  }

  const wanted = tour.route.length <= MAX_STOPS_COMPARED ? MAX_TOURS_COMPARED : 1;
  const trials = [];
  for (const bin of await rankByDetour(state, ends, tour, line)) {
    const trial = await tryBin(bin);
    if (trial) trials.push(trial);
    if (trials.length === wanted) break;
  }
  return trials.sort((a, b) => a.cost - b.cost)[0] ?? null;
}
