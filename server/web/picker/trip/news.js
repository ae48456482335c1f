// Tells the picker what a new route does with the lines that are left.
import { binsOf, openLines, troubleOf } from "./trip_state.js";

/** @import {State, Trouble} from "./trip_state.js" */

const MAX_BINS_NAMED = 2;

/** @type {Record<Trouble, [string, string]>} Of one bin, and of several. */
const TROUBLE_WORDS = {
  empty: ["is empty", "are empty"],
  closed: ["is closed", "are closed"],
  unreachable: ["cannot be reached", "cannot be reached"],
  unknown: ["is not on the map", "are not on the map"],
};

/**
 * @param {string[]} bins
 * @param {string[]} words What to say of one, and of several.
 * @returns {string} Such as "A-01, A-02 and 3 more are closed". Empty if there are no bins.
 */
function sayOf(bins, [one, several = one]) {
  const names = [...new Set(bins)];
  if (names.length < 2) return names.length === 1 ? `${names[0]} ${one}` : "";
  const last = names.length > MAX_BINS_NAMED + 1 ? `${names.splice(MAX_BINS_NAMED).length} more` : names.pop();
  return `${names.join(", ")} and ${last} ${several}`;
}

/** @type {(bin: string, trouble: Trouble) => string} */
export const describeTrouble = (bin, trouble) => sayOf([bin], TROUBLE_WORDS[trouble]);

/**
 * @param {State} before
 * @param {State} after
 * @returns {string} Empty if every line keeps its bin.
 */
export function describeChanges(before, after) {
  const [was, now] = [binsOf(before.route), binsOf(after.route)];
  const ownBin = (/** @type {number} */ line) => after.picks[line].bin;
  const changed = openLines(after).filter((line) => was.get(line) !== now.get(line) || before.guessed.includes(line));
  const displaced = changed.filter((line) => now.get(line) !== ownBin(line));
  const returned = changed.filter((line) => now.get(line) === ownBin(line));
  const lacksSpare = displaced.some((line) => !now.has(line) && after.picks[line].spareBins.length > 0);
  const sentences = [
    ...Object.entries(TROUBLE_WORDS).map(([trouble, words]) => sayOf(displaced.filter((line) => troubleOf(after, line) === trouble).map(ownBin), words)),
    sayOf(displaced.flatMap((line) => now.get(line) ?? []), ["is on your route instead", "are on your route instead"]),
    lacksSpare ? "No spare bin can be reached" : "",
    sayOf(returned.map(ownBin), ["is back on your route", "are back on your route"]),
  ];
  return sentences.filter(Boolean).map((sentence) => `${sentence}.`).join(" ");
}
