// One picker's way through one list. Each move works at once and without the server, which then
// plans the rest again.
import { describeChanges, describeTrouble } from "./news.js";
import { planRest, planWhole } from "./planner.js";
import { currentLines, lastVisited, linesOfCurrentItem, sparesLeft, troubleOf } from "./trip_state.js";

/** @import {Pick} from "../pick_list.js" */
/** @import {Plan} from "./planner.js" */
/** @import {Failure} from "./tour.js" */
/** @import {Result, State, Stop, Terms} from "./trip_state.js" */

/** @param {State} state */
const outline = ({ route }) => JSON.stringify(route.map(({ bin, leg }) => [bin, leg?.nodeIds.slice(1)]));

/** The leg of a picker who is at the stop already. @param {Stop} stop */
const standingAt = ({ position }) => ({ cost: 0, nodeIds: [], positions: position ? [position] : [], edges: [] });

export class Trip {
  /** @param {State} state */
  constructor(state) {
    this.state = state;
    this.moves = 0;
  }

  /**
   * @param {Terms} terms
   * @param {Pick[]} picks
   * @returns {Promise<{trip: Trip, failures: Failure[]}>} The failures are the bins with lines that are left out.
   */
  static async plan(terms, picks) {
    const here = { name: terms.start };
    const route = picks.map(({ bin }, line) => ({ bin, picks: [line], leg: null, position: null }));
    const trip = new Trip({ terms, picks, here, route, pinned: false, waiting: [], guessed: [], troubles: {}, steps: [], revision: "", notice: "" });
    const plan = await planWhole(trip.state);
    trip.follow(plan);
    return { trip, failures: plan.tour.failures.filter((failure) => failure.picks.some((line) => plan.waiting.includes(line))) };
  }

  /** Whether some line could still be picked, now or once a way opens. */
  isUnfinished() {
    const { state } = this;
    return state.route.some(({ picks }) => picks.length > 0) || state.waiting.some((line) => troubleOf(state, line) !== "empty");
  }

  /** Deals with the current lines, or arrives at the end. @param {Result} result */
  advance(result) {
    const { state } = this;
    const [stop] = state.route;
    if (!stop) return;
    const lines = result === "empty" ? linesOfCurrentItem(state) : currentLines(state);
    const rest = stop.picks.filter((line) => !lines.includes(line));
    state.steps.push({ stop: { ...stop, picks: lines }, result, from: state.here });
    state.pinned = rest.length > 0;
    if (result !== "skipped") state.here = { name: stop.bin };
    if (rest.length > 0) state.route[0] = { ...stop, picks: rest, leg: result === "skipped" ? stop.leg : standingAt(stop) };
    else state.route.shift();
    if (result === "skipped" && rest.length === 0) this.forgetLeg(0);
    this.moved(result !== "picked");
    if (result !== "empty") return;
    for (const line of lines) this.guessSpareBin(line);
    state.notice = `${describeTrouble(stop.bin, "empty")}. ${state.waiting.includes(lines[0]) ? "There is no spare bin left to try." : "The line moves to a spare bin."}`;
  }

  /** Takes back the last step. Its lines are next again, at the same bin. */
  undo() {
    const { state } = this;
    const step = state.steps.pop();
    if (!step) return;
    this.withdraw(step.stop.picks);
    const isSameStop = state.route[0]?.bin === step.stop.bin && state.route[0].picks.length > 0 && step.stop.picks.length > 0;
    const rest = isSameStop ? state.route.splice(0, 1)[0].picks : [];
    if (step.result === "skipped" && !isSameStop) this.forgetLeg(0);
    state.route.unshift({ ...step.stop, picks: [...step.stop.picks, ...rest] });
    state.here = step.from;
    state.pinned = true;
    this.moved(true);
  }

  /** @param {boolean} offRoute */
  moved(offRoute) {
    this.moves += 1;
    this.state.notice = "";
    if (offRoute) this.state.revision = "";
  }

  /** For a stop that no longer follows the one that it was planned from. @param {number} index */
  forgetLeg(index) {
    if (index < this.state.route.length) this.state.route[index].leg = null;
  }

  /** Takes lines off the route, and off the waiting list. @param {number[]} lines */
  withdraw(lines) {
    const { state } = this;
    const stays = (/** @type {number} */ line) => !lines.includes(line);
    state.waiting = state.waiting.filter(stays);
    state.guessed = state.guessed.filter(stays);
    state.route = state.route.flatMap((stop, index) => {
      if (stop.picks.length === 0 || stop.picks.some(stays)) return [{ ...stop, picks: stop.picks.filter(stays) }];
      this.forgetLeg(index + 1);
      return [];
    });
  }

  /**
   * Until the server says which spare bin is best: one that is on the route anyway, or else the
   * first, after the rest of the line's group.
   * @param {number} line
   */
  guessSpareBin(line) {
    const { route, picks, waiting, guessed } = this.state;
    const spares = sparesLeft(this.state, line);
    if (spares.length === 0) {
      waiting.push(line);
      return;
    }
    guessed.push(line);
    const later = route.findIndex((stop) => stop.picks.every((other) => picks[other].group > picks[line].group));
    const index = later < 0 ? route.length : later;
    const onRoute = route.slice(0, index).find(({ bin }) => spares.includes(bin));
    if (onRoute) {
      onRoute.picks.push(line);
      return;
    }
    this.forgetLeg(index);
    route.splice(index, 0, { bin: spares[0], picks: [line], leg: null, position: null });
  }

  /** @param {string} revision The map's. */
  isDue(revision) {
    const { route, waiting } = this.state;
    return route.length + waiting.length > 0 && revision !== this.state.revision;
  }

  /** Plans what is left again. Changes nothing if the picker moves on meanwhile. */
  async reroute() {
    const { moves } = this;
    // A copy, since the picker's moves would change it between one call and the next.
    const plan = await planRest(JSON.parse(JSON.stringify(this.state)));
    if (moves === this.moves) this.follow(plan);
  }

  /** @param {Plan} plan */
  follow({ tour, waiting, troubles, warning }) {
    const { state } = this;
    const before = { ...state };
    state.revision = tour.revision;
    if (!tour.detail) {
      const hasEnded = lastVisited(state)?.picks.length === 0 && tour.route.every(({ picks }) => picks.length === 0);
      state.route = hasEnded ? [] : tour.route;
      state.pinned &&= state.route[0]?.bin === before.route[0]?.bin;
      state.waiting = waiting;
      state.guessed = [];
      state.troubles = troubles;
    }
    const news = [warning, tour.detail ? "" : describeChanges(before, state)].filter(Boolean).join(" ");
    if (news) state.notice = news;
    else if (before.revision !== "" && outline(state) !== outline(before)) state.notice = "The map has changed, and so has your route.";
  }
}
