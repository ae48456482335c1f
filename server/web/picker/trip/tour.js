// Asks the server for the best order of some lines, each at a given bin.
import { call } from "../../gateway.js";

/** @import {Leg, Place, Problem, TourReply} from "../../gateway.js" */
/** @import {State, Stop, Trouble} from "./trip_state.js" */
/** @typedef {{start: Place, end: string}} Ends An empty end is anywhere. */
/** @typedef {{bin: string, group: number, picks: number[]}} Visit */
/** @typedef {{bin: string, picks: number[], trouble: Trouble, suggestion: string}} Failure */
/**
 * @typedef {object} Tour
 * @property {string} revision
 * @property {string} outcome
 * @property {string} detail Why there is no tour; empty if there is one.
 * @property {number} cost
 * @property {Stop[]} route
 * @property {Failure[]} failures The bins that are left out.
 */

const MAX_STOPS = 500;

/**
 * The group to plan a line in. That of a pinned stop comes before all others.
 * @type {(state: State, line: number, bin: string) => number}
 */
export function groupOf({ pinned, route: [first], picks }, line, bin) {
  const isPinned = pinned && first?.bin === bin && first.picks.some((other) => picks[other].group >= picks[line].group);
  return isPinned ? -(2 ** 31) : picks[line].group;
}

/**
 * Lines of one bin and one group make one visit, so that nothing comes between them.
 * @param {State} state
 * @param {Map<number, string>} bins
 */
function gatherVisits(state, bins) {
  /** @type {Map<string, Visit>} */
  const visits = new Map();
  for (const [line, bin] of bins) {
    const group = groupOf(state, line, bin);
    const visit = visits.get(`${group} ${bin}`) ?? { bin, group, picks: [] };
    visit.picks.push(line);
    visits.set(`${group} ${bin}`, visit);
  }
  return [...visits.values()];
}

/** Only the names of the edges are shown, and storage is scarce. @type {(leg: Leg) => Leg} */
function trimLeg({ cost, nodeIds, positions, edges }) {
  const named = edges.filter(({ name }, i) => name && name !== edges[i - 1]?.name);
  return { cost, nodeIds, positions, edges: named.map(({ name, tags }) => ({ name, tags })) };
}

/** @type {(problem: Problem) => Trouble} */
function troubleIn({ outcome, detail }) {
  if (outcome === "OUTCOME_UNKNOWN_GOAL") return "unknown";
  return detail.endsWith(" is closed") ? "closed" : "unreachable";
}

/**
 * @param {State} state
 * @param {Ends} ends
 * @param {Map<number, string>} bins For each line to pick.
 * @param {string} [timeLimit] Such as "0.2s".
 * @returns {Promise<Tour>}
 */
export async function askForTour(state, { start, end }, bins, timeLimit) {
  const visits = gatherVisits(state, bins);
  if (visits.length > MAX_STOPS) throw new Error(`The list has ${visits.length} stops, and a route can have ${MAX_STOPS}. Split it with a column titled Cart.`);
  /** @type {TourReply} */
  const { revision, outcome, detail, cost, order, legs, problems } = await call("PathService/PlanTour", {
    map: state.terms.map,
    profile: state.terms.profile,
    start,
    end: end ? { name: end } : undefined,
    stops: visits.map(({ bin, group }) => ({ place: { name: bin }, group })),
    allowPartial: true,
    includePositions: true,
    includeEdges: true,
    timeLimit,
  });
  /** @type {Stop[]} */
  const route = [];
  legs.forEach((leg, index) => {
    const { bin, picks } = visits[order[index]] ?? { bin: end, picks: [] };
    const last = route.at(-1);
    if (last?.bin === bin && picks.length > 0) last.picks.push(...picks);
    else route.push({ bin, picks, leg: trimLeg(leg), position: leg.positions.at(-1) ?? null });
  });
  const failures = problems.map((problem) => ({ ...visits[problem.index], trouble: troubleIn(problem), suggestion: problem.suggestion }));
  return { revision, outcome, detail, cost, route, failures };
}
