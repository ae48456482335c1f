// Plans what is left of a trip, from where the picker stands. It changes nothing in the trip.
import { call } from "../../gateway.js";
import { addAtSpareBin } from "./spare_bins.js";
import { askForTour } from "./tour.js";
import { binsOf, lastVisited, openLines, troubleOf } from "./trip_state.js";

/** @import {Place} from "../../gateway.js" */
/** @import {Ends, Tour} from "./tour.js" */
/** @import {State, Trouble} from "./trip_state.js" */
/**
 * @typedef {object} Plan
 * @property {Tour} tour Its failures are those of the lines' first choices.
 * @property {number[]} waiting
 * @property {Record<number, Trouble>} troubles
 * @property {string} warning About the start or the end.
 */

const MAX_EXITS_TRIED = 500;

/** @param {Tour} tour */
const leadsAnywhere = ({ route }) => route.some(({ leg }) => leg && leg.nodeIds.length > 1);

/**
 * Each line's own bin, unless that was empty or the line is at a pinned stop. They are in the
 * list's order, so that the same lines give the same route.
 * @param {State} state
 */
function firstChoices(state) {
  const bins = binsOf(state.pinned ? state.route.slice(0, 1) : []);
  for (const line of openLines(state).sort((a, b) => a - b)) {
    if (!bins.has(line) && troubleOf(state, line) !== "empty") bins.set(line, state.picks[line].bin);
  }
  return bins;
}

/** @type {(state: State, node: Place) => Promise<boolean>} */
async function isShutIn({ terms: { map, profile } }, node) {
  if ("position" in node) return false;
  /** @type {{edges: {cost: number | string}[]}} */
  const { edges } = await call("PathService/GetNode", { map, profile, node });
  return edges.length > 0 && edges.every(({ cost }) => cost === "Infinity");
}

/**
 * For a picker from whose place no way leads out, as between two locked doors: the last open
 * place that they passed, or the start.
 * @param {State} state
 * @returns {Promise<Place | null>}
 */
async function findExit({ terms: { map, profile, start }, steps }) {
  const walked = steps.flatMap(({ result, stop }) => (result === "skipped" ? [] : (stop.leg?.nodeIds ?? [])));
  /** @type {Place[]} */
  const starts = [...walked.reverse().slice(0, MAX_EXITS_TRIED).map((id) => ({ id })), { name: start }];
  /** @type {{costs: (number | string)[]}} */
  const { costs } = await call("PathService/CostMatrix", { map, profile, starts, goals: [{ name: start }] });
  return starts[costs.findIndex((cost) => cost !== "Infinity")] ?? null;
}

/**
 * Moves the start, or drops the end, if the map no longer allows them.
 * @param {State} state
 * @param {Map<number, string>} bins
 * @returns {Promise<{ends: Ends, tour: Tour, warning: string}>}
 */
async function tourFromHere(state, bins) {
  /** @type {(start: Place, end: string) => Promise<{ends: Ends, tour: Tour}>} */
  const attempt = async (start, end) => ({ ends: { start, end }, tour: await askForTour(state, { start, end }, bins) });
  const { end } = state.terms;
  let direct = await attempt(state.here, end);
  const position = lastVisited(state)?.position;
  // The bin is gone from the map, but the picker still stands where it was.
  if (direct.tour.outcome === "OUTCOME_UNKNOWN_START" && position) direct = await attempt({ position }, end);

  const { ends, tour } = direct;
  if (!tour.detail && (tour.failures.length === 0 || leadsAnywhere(tour))) {
    return { ...direct, warning: (await isShutIn(state, ends.start)) ? "The way is closed where you are. The route leads you out." : "" };
  }
  const exit = await findExit(state);
  const fromExit = exit && (await attempt(exit, end));
  if (fromExit && leadsAnywhere(fromExit.tour)) {
    const why = tour.outcome === "OUTCOME_UNKNOWN_START" ? "Your place is no longer on the map." : "The way is closed where you are.";
    return { ...fromExit, warning: `${why} The route starts from the blue ring.` };
  }
  if (!tour.detail) return { ...direct, warning: "" };
  const endless = await attempt(ends.start, "");
  return { ...endless, warning: endless.tour.detail || `${end} cannot be reached.` };
}

/**
 * Sends the lines that the tour lacks to spare bins, where there are any.
 * @param {State} state
 * @param {Ends} ends
 * @param {Tour} first The tour of the first choices.
 */
async function complete(state, ends, first) {
  const placed = binsOf(first.route);
  const waiting = [];
  let tour = first;
  for (const line of openLines(state).filter((each) => !placed.has(each))) {
    const longer = await addAtSpareBin(state, ends, tour, line);
    if (longer) tour = longer;
    else waiting.push(line);
  }
  if (tour !== first) {
    // The trials were in a hurry. A tour of a newer map might leave lines out, so it is not taken.
    const unhurried = await askForTour(state, ends, binsOf(tour.route));
    if (unhurried.revision === tour.revision && unhurried.failures.length === 0) tour = unhurried;
  }

  const troubles = { ...state.troubles };
  for (const [line, bin] of placed) if (bin === state.picks[line].bin) delete troubles[line];
  for (const { picks, trouble } of first.failures) for (const line of picks) troubles[line] = trouble;
  return { tour: { ...tour, revision: first.revision, failures: first.failures }, waiting, troubles };
}

/**
 * For a new trip, whose start and end must be right.
 * @param {State} state
 * @returns {Promise<Plan>}
 */
export async function planWhole(state) {
  const ends = { start: state.here, end: state.terms.end };
  const tour = await askForTour(state, ends, firstChoices(state));
  if (tour.detail) throw new Error(tour.detail);
  return { ...(await complete(state, ends, tour)), warning: "" };
}

/**
 * @param {State} state
 * @returns {Promise<Plan>} If its tour has a `detail`, there is no route to follow.
 */
export async function planRest(state) {
  const { ends, tour, warning } = await tourFromHere(state, firstChoices(state));
  if (tour.detail) return { tour, waiting: state.waiting, troubles: state.troubles, warning };
  if (state.pinned && tour.failures.some(({ bin }) => bin === state.route[0]?.bin)) return planRest({ ...state, pinned: false });
  return { ...(await complete(state, ends, tour)), warning };
}
