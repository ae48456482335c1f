// Shows the next bin, and the list.
import { byId, make, showText } from "../dom.js";

/** @import {State, Stop} from "./trip.js" */

const FIRST_WAYS_NAMED = 4;

/** @param {number} cost */
const rounded = (cost) => cost.toLocaleString(undefined, { maximumFractionDigits: cost < 10 ? 1 : 0 });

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

/** @param {State} state */
function showNext(state) {
  const [stop] = state.route;
  const skipped = state.steps.flatMap((step) => (step.picked ? [] : step.stop.picks));
  const missed = [...skipped, ...state.blocked, ...state.unknown].length;
  const summary = missed > 0 ? `${missed} of ${state.picks.length} not picked` : "Everything is picked";
  let [caption, title, items] = ["Finished", "Done", summary];
  if (stop?.picks.length > 0) {
    const about = stop.picks.map((pick) => state.picks[pick].about).filter(Boolean).join("\n");
    [caption, title, items] = ["Next bin", state.picks[stop.picks[0]].bin, about || (stop.picks.length > 1 ? `${stop.picks.length} ×` : "")];
  } else if (stop) {
    [caption, title] = ["Finish at", state.terms.end];
  }
  byId("next-caption").textContent = caption;
  byId("next-bin").textContent = title;
  byId("next-bin").style.setProperty("--letters", `${title.length}`);
  byId("next-items").textContent = items;
  byId("next-way").textContent = stop ? describeWay(stop) : "";
  byId("done").textContent = stop ? (stop.picks.length > 0 ? "Picked" : "Arrived") : "New list";
  byId("skip", HTMLButtonElement).disabled = !(stop?.picks.length > 0);
  byId("undo", HTMLButtonElement).disabled = state.steps.length === 0;
}

/** @param {State} state */
export function showTrip(state) {
  /** @type {(pick: number, kind: string, mark: string, remark?: string) => HTMLElement} */
  const row = (pick, kind, mark, remark) =>
    make("li", kind, make("span", "mark", mark), make("span", "bin", state.picks[pick].bin), make("span", "about", remark ?? state.picks[pick].about));
  byId("stops").replaceChildren(
    ...state.blocked.map((pick) => row(pick, "blocked", "!", "Cannot be reached")),
    ...state.unknown.map((pick) => row(pick, "blocked", "?", "Not on the map")),
    ...state.route.flatMap((stop, index) => stop.picks.map((pick) => row(pick, "ahead", `${state.steps.length + index + 1}`))),
    ...state.steps.flatMap(({ stop, picked }) => stop.picks.map((pick) => (picked ? row(pick, "picked", "✓") : row(pick, "skipped", "–", "Skipped")))),
  );
  const picked = state.steps.flatMap((step) => (step.picked ? step.stop.picks : [])).length;
  const left = state.route.reduce((sum, { leg }) => sum + (leg?.cost ?? 0), 0);
  const parts = [`${picked} of ${state.picks.length} picked`, left > 0 && `${rounded(left)} m to go`, state.terms.profile];
  byId("progress").textContent = parts.filter(Boolean).join(" · ");
  showText("notice", state.notice);
  showNext(state);
}
