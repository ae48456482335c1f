// One picker's way through one list. It is kept in the browser, so that a reload loses nothing.
import { call } from "../gateway.js";

/** @import {Leg, Place, Problem, TourReply} from "../gateway.js" */
/** @import {Pick} from "./pick_list.js" */
/** @typedef {{map: string, profile: string, start: string, end: string}} Terms An empty end is anywhere. */
/** @typedef {{picks: number[], leg: Leg | null}} Stop With no picks, it is the end. */
/** @typedef {{stop: Stop, picked: boolean, from: Place}} Step */
/**
 * @typedef {object} State
 * @property {Terms} terms
 * @property {Pick[]} picks
 * @property {Place} here
 * @property {Stop[]} route What is left. A leg is null until it has been planned from `here`.
 * @property {number[]} blocked Picks that cannot be reached.
 * @property {number[]} unknown Picks that the map does not have.
 * @property {Step[]} steps What has been picked or skipped, in order.
 * @property {string} revision Of the map, when the route was planned; empty if that is due again.
 * @property {string} notice
 */

const STORAGE_KEY = "signpost.picker.trip.1";

/** @param {Leg} leg */
const lastOf = (leg) => leg.nodeIds[leg.nodeIds.length - 1];

export class Trip {
  /** @param {State} state */
  constructor(state) {
    this.state = state;
    this.moves = 0;
  }

  /**
   * @param {Terms} terms
   * @param {Pick[]} picks
   * @returns {Promise<{trip: Trip, problems: Problem[]}>}
   */
  static async plan(terms, picks) {
    const here = { name: terms.start };
    const trip = new Trip({ terms, picks, here, route: [], blocked: [], unknown: [], steps: [], revision: "", notice: "" });
    const open = [...picks.keys()];
    const tour = await trip.ask(open, here, terms.end);
    if (tour.legs.length === 0 && tour.detail) throw new Error(tour.detail);
    trip.follow(open, tour);
    return { trip, problems: tour.problems };
  }

  static restore() {
    try {
      const state = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "null");
      return state?.terms && state.route ? new Trip(state) : null;
    } catch {
      return null;
    }
  }

  /** @param {Trip | null} trip */
  static save(trip) {
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(trip?.state ?? null));
    } catch {
      if (trip) trip.state.notice = "This browser cannot store the list, so do not reload the page.";
    }
  }

  /** @param {boolean} picked Otherwise the next stop is skipped. */
  advance(picked) {
    const { state } = this;
    const stop = state.route.shift();
    if (!stop) return;
    state.steps.push({ stop, picked, from: state.here });
    if (picked) state.here = { name: stop.picks.length > 0 ? state.picks[stop.picks[0]].bin : state.terms.end };
    this.moved(!picked);
  }

  undo() {
    const step = this.state.steps.pop();
    if (!step) return;
    this.state.here = step.from;
    this.state.route.unshift(step.stop);
    this.moved(true);
  }

  /** @param {boolean} offRoute */
  moved(offRoute) {
    this.moves += 1;
    this.state.notice = "";
    if (!offRoute) return;
    this.state.revision = "";
    if (this.state.route.length > 0) this.state.route[0].leg = null;
  }

  /** @param {string} revision The map's. */
  isDue(revision) {
    const ended = this.state.steps.some((step) => step.stop.picks.length === 0);
    return !ended && revision !== this.state.revision;
  }

  /** Plans what is left again. Changes nothing if the picker moves on meanwhile. */
  async reroute() {
    const { state, moves } = this;
    const before = this.outline();
    const open = [...state.route.flatMap((stop) => stop.picks), ...state.blocked, ...state.unknown];
    /** @param {TourReply} tour */
    const leadsAnywhere = (tour) => tour.legs.some((leg) => leg.nodeIds.length > 1);
    let notice = "";
    let tour = await this.ask(open, state.here, state.terms.end);
    if (tour.detail || (tour.problems.length > 0 && !leadsAnywhere(tour))) {
      const exit = await this.findExit();
      const fromExit = exit && (await this.ask(open, exit, state.terms.end));
      if (fromExit && leadsAnywhere(fromExit)) {
        tour = fromExit;
        notice = "The way is closed where you are. The route starts from the blue ring.";
      } else if (tour.detail) {
        tour = await this.ask(open, state.here, "");
        notice = tour.detail || `${state.terms.end} cannot be reached.`;
      }
    } else if (await this.isShutIn()) {
      notice = "The way is closed where you are. The route leads you out.";
    }
    if (moves !== this.moves) return;
    const mapChanged = state.revision !== "";
    const blockedBefore = state.blocked.length;
    state.revision = tour.revision;
    if (!tour.detail) this.follow(open, tour);
    if (mapChanged && this.outline() !== before) state.notice = "The map has changed, and so has your route.";
    if (state.blocked.length > blockedBefore) state.notice = "A way has closed, and some bins cannot be reached for now.";
    if (notice) state.notice = notice;
  }

  outline() {
    return JSON.stringify(this.state.route.map((stop) => [stop.picks, stop.leg?.nodeIds]));
  }

  async isShutIn() {
    const { map, profile } = this.state.terms;
    /** @type {{edges: {cost: number | string}[]}} */
    const { edges } = await call("PathService/GetNode", { map, profile, node: this.state.here });
    return edges.length > 0 && edges.every(({ cost }) => cost === "Infinity");
  }

  /**
   * For a picker from whose place no way leads out, as between two locked doors: the last open
   * place that they passed, or the start.
   * @returns {Promise<Place | null>}
   */
  async findExit() {
    const { map, profile, start } = this.state.terms;
    const walked = this.state.steps.flatMap((step) => (step.picked ? (step.stop.leg?.nodeIds ?? []) : []));
    /** @type {Place[]} */
    const starts = [...walked.reverse().slice(0, 500).map((id) => ({ id })), { name: start }];
    /** @type {{costs: (number | string)[]}} */
    const { costs } = await call("PathService/CostMatrix", { map, profile, starts, goals: [{ name: start }] });
    return starts[costs.findIndex((cost) => cost !== "Infinity")] ?? null;
  }

  /**
   * @param {number[]} open
   * @param {Place} start
   * @param {string} end
   * @returns {Promise<TourReply>}
   */
  ask(open, start, end) {
    const { terms, picks } = this.state;
    return call("PathService/PlanTour", {
      map: terms.map,
      profile: terms.profile,
      start,
      end: end ? { name: end } : undefined,
      stops: open.map((pick) => ({ place: { name: picks[pick].bin }, group: picks[pick].group })),
      allowPartial: true,
      includePositions: true,
      includeEdges: true,
    });
  }

  /**
   * @param {number[]} open
   * @param {TourReply} tour
   */
  follow(open, tour) {
    const { state } = this;
    /** @param {boolean} unknown */
    const problems = (unknown) =>
      tour.problems.filter((problem) => (problem.outcome === "OUTCOME_UNKNOWN_GOAL") === unknown).map((problem) => open[problem.index]);
    state.revision = tour.revision;
    state.blocked = problems(false);
    state.unknown = problems(true);
    state.route = [];
    tour.legs.forEach((whole, index) => {
      const picks = index < tour.order.length ? [open[tour.order[index]]] : [];
      // Only the names of the edges are shown, and storage is scarce.
      const edges = whole.edges.filter(({ name }, i) => name && name !== whole.edges[i - 1]?.name).map(({ name, tags }) => ({ name, tags }));
      const leg = { cost: whole.cost, nodeIds: whole.nodeIds, positions: whole.positions, edges };
      const last = state.route[state.route.length - 1];
      const sameBin = last?.leg && lastOf(last.leg) === lastOf(leg) && state.picks[last.picks[0]].bin === state.picks[picks[0]]?.bin;
      if (sameBin) last.picks.push(...picks);
      else state.route.push({ picks, leg });
    });
  }
}
