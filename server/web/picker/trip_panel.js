// Shows the next bin, the line to pick there, and the list.
import { byId, make, showText } from "../dom.js";
import { describeTrouble } from "./trip/news.js";
import { describeGoods } from "./pick_list.js";
import { currentLines, linesThatWere, stopsBehind, troubleOf } from "./trip/trip_state.js";

/** @import {Pick} from "./pick_list.js" */
/** @import {State, Stop} from "./trip/trip_state.js" */

const FIRST_WAYS_NAMED = 4;
const TOTE_COLOURS = 8;
const TROUBLE_REMARKS = { empty: "Empty", closed: "Closed", unreachable: "Cannot be reached", unknown: "Not on the map" };

/** @param {number} cost */
const rounded = (cost) => cost.toLocaleString(undefined, { maximumFractionDigits: cost < 10 ? 1 : 0 });

/** @param {Pick} pick */
const describeCells = ({ cells }) => cells.map(({ title, text }) => (title ? `${title}: ${text}` : text)).join(" · ");

/** @param {Pick} pick */
const describeOrder = ({ order }) => order && `Order ${order}`;

/** @param {Stop} stop */
function describeWay({ leg }) {
  if (!leg) return "The way there follows once the server answers.";
  if (leg.nodeIds.length < 2) return "Right here";
  const names = leg.edges
    .map(({ name, tags }, i) => {
      const matters = i < FIRST_WAYS_NAMED || i === leg.edges.length - 1 || tags.includes("lift") || tags.includes("stairs");
      return matters ? name : "…";
    })
    .filter((name, i, all) => name !== all[i - 1]);
  return [`${rounded(leg.cost)} m`, names.join(" › ")].filter(Boolean).join(" · ");
}

/**
 * @param {State} state
 * @returns {(tote: string) => HTMLElement[]} Makes a tote's badge, in a colour that it keeps for the whole trip.
 */
function toteBadges({ picks }) {
  const totes = [...new Set(picks.map(({ tote }) => tote))].filter(Boolean).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return (tote) => {
    if (!tote) return [];
    const badge = make("span", `tote colour-${totes.indexOf(tote) % TOTE_COLOURS}`, make("small", "", "Tote "), tote);
    badge.style.setProperty("--letters", `${tote.length}`);
    return [badge];
  };
}

/** Why the line is picked from this bin, if that is not its own. @type {(state: State, line: number, bin: string) => string} */
function describeSpare(state, line, bin) {
  const own = state.picks[line].bin;
  return bin === own ? "" : `Spare bin: ${describeTrouble(own, troubleOf(state, line) ?? "unreachable")}`;
}

/** @type {(state: State, floor: string) => string} */
function describeStop({ route: [stop], steps }, floor) {
  if (!stop) return "Finished";
  const isSameBin = steps.at(-1)?.stop.bin === stop.bin;
  const what = stop.picks.length === 0 ? "Finish at" : isSameBin ? "Same bin" : "Next bin";
  return [what, floor].filter(Boolean).join(" · ");
}

/** Longer text is set smaller. @type {(id: string, text: string) => void} */
function showSized(id, text) {
  showText(id, text);
  byId(id).style.setProperty("--letters", `${text.length}`);
}

/** @type {(state: State, floor: string) => void} */
function showNext(state, floor) {
  const [stop] = state.route;
  const lines = currentLines(state);
  /** @type {Pick | undefined} */
  const pick = state.picks[lines[0]];
  const missed = linesThatWere(state, "skipped").length + state.waiting.length;
  const summary = missed > 0 ? `${missed} of ${state.picks.length} not picked` : "Everything is picked";
  const more = (stop?.picks.length ?? 0) - lines.length;
  byId("next-caption").textContent = describeStop(state, floor);
  showText("next-more", more > 0 ? `+${more} more here` : "");
  showSized("next-bin", stop?.bin ?? "Done");
  byId("next-tote").replaceChildren(...toteBadges(state)(pick?.tote ?? ""));
  showSized("next-items", pick ? describeGoods(pick) || (lines.length > 1 ? `${lines.length} ×` : "") : summary);
  showText("next-order", pick ? describeOrder(pick) : "");
  showText("next-cells", pick ? describeCells(pick) : "");
  showText("next-spare", pick ? describeSpare(state, lines[0], stop.bin) : "");
  showText("next-way", stop ? describeWay(stop) : "");
  byId("done").textContent = stop ? (pick ? "Picked" : "Arrived") : "New list";
  byId("skip", HTMLButtonElement).disabled = byId("empty", HTMLButtonElement).disabled = !pick;
  byId("undo", HTMLButtonElement).disabled = state.steps.length === 0;
}

/** @param {State} state */
function showList(state) {
  const badgeOf = toteBadges(state);
  /** @type {(line: number, kind: string, mark: string, bin: string, remark: string) => HTMLElement} */
  const row = (line, kind, mark, bin, remark) => {
    const pick = state.picks[line];
    const about = [describeGoods(pick), describeOrder(pick), describeCells(pick)].filter(Boolean).flatMap((text) => [" · ", make("span", "", text)]).slice(1);
    const words = make("div", "", make("span", "bin", bin), " ", make("span", "remark", remark), make("div", "about", ...about));
    return make("li", kind, make("span", "mark", mark), words, ...badgeOf(pick.tote));
  };
  /** @type {(result: string) => Stop[]} */
  const stopsThatWere = (result) => state.steps.filter((step) => step.result === result).map(({ stop }) => stop);
  const firstNumber = stopsBehind(state) + 1;
  byId("stops").replaceChildren(
    ...state.waiting.map((line) => row(line, "blocked", "!", state.picks[line].bin, TROUBLE_REMARKS[troubleOf(state, line) ?? "unreachable"])),
    ...state.route.flatMap(({ picks, bin }, index) => picks.map((line) => row(line, "ahead", `${firstNumber + index}`, bin, describeSpare(state, line, bin)))),
    ...stopsThatWere("skipped").flatMap(({ picks, bin }) => picks.map((line) => row(line, "skipped", "–", bin, "Skipped"))),
    ...stopsThatWere("picked").flatMap(({ picks, bin }) => picks.map((line) => row(line, "picked", "✓", bin, describeSpare(state, line, bin)))),
  );
}

/**
 * @param {State} state
 * @param {string} floor The next stop's; empty if the map has but one.
 */
export function showTrip(state, floor) {
  const left = state.route.reduce((sum, { leg }) => sum + (leg?.cost ?? 0), 0);
  const { cart } = state.picks[0];
  const picked = `${linesThatWere(state, "picked").length} of ${state.picks.length} picked`;
  byId("progress").textContent = [cart && `Cart ${cart}`, picked, left > 0 && `${rounded(left)} m to go`, state.terms.profile].filter(Boolean).join(" · ");
  showText("notice", state.notice);
  showNext(state, floor);
  showList(state);
}
