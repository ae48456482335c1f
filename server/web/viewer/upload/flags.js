// The flags with which a map is read, and how to find them in what the reader says.

/** @typedef {{flag: string, value: string}} Answer */

const SWITCHES = ["case-sensitive", "navmesh", "sight-only", "surface"];
/** @type {Record<string, string[]>} */
const CHOICES = {
  coordinates: ["plane", "degrees"],
  "corner-cutting": ["never", "one-side", "always"],
  decimal: ["point", "comma"],
  direction: ["one-way", "two-way"],
  "hidden-rows": ["skip", "read"],
  neighbors: ["4", "8"],
  "non-rack-bins": ["skip", "refuse"],
  numbers: ["tiles", "costs", "matrix"],
  "up-axis": ["x", "y", "z"],
};
const REPEATABLE = ["column", "legend", "sheet", "wall-layer"];
const OTHERS = ["agent-height", "agent-radius", "coarsen", "encoding", "eye-height", "link", "max-climb", "max-slope", "threshold", "tile-size", "tile-values", "wall-values", "waypoints"];
export const FLAGS = [...SWITCHES, ...Object.keys(CHOICES), ...REPEATABLE, ...OTHERS].sort();

const QUOTED = /"[^"]*"/g;
// A flag, and the word or the quoted text after it, which may be its value or just more of the sentence.
const MENTION = new RegExp(`--([a-z-]+)(?:[ =](?!--)((?:${QUOTED.source}|[^\\s"])+))?`, "g");

/** @param {string} text */
const unquoted = (text) => text.replaceAll('"', "");

/** @param {string} flag */
export const isSwitch = (flag) => SWITCHES.includes(flag);

/**
 * @param {string} flag
 * @param {string} word
 * @returns {string[]} The values to offer. One that the designer must complete is empty, or ends in "=".
 */
function valuesIn(flag, word) {
  const value = word.replace(/[,;.:)]+$/, "");
  if (isSwitch(flag)) return [""];
  if (CHOICES[flag]) return CHOICES[flag].includes(value) ? [value] : CHOICES[flag];
  // A word in capitals, such as TITLE, stands for the designer's own.
  if (/(^|=)[A-Z]{3,}$/.test(value)) return [value.replace(/[A-Z]+$/, "")];
  return [/["=\d]|^none$/.test(value) ? unquoted(value) : ""];
}

/**
 * @param {string} message
 * @returns {Answer[]} Those that it suggests.
 */
export function answersIn(message) {
  const mentions = [...message.matchAll(MENTION)].filter(([, flag]) => FLAGS.includes(flag));
  const answers = mentions.flatMap(([, flag, word]) => valuesIn(flag, word ?? "").map((value) => ({ flag, value })));
  return [...new Map(answers.map((answer) => [JSON.stringify(answer), answer])).values()];
}

/**
 * What the value of an answer might be: the names that the message quotes, or the flag's choices.
 * @param {Answer} answer
 * @param {string} message
 */
export function guessesFor({ flag, value }, message) {
  const role = value.slice(0, value.indexOf("=") + 1);
  return CHOICES[flag] ?? (REPEATABLE.includes(flag) ? [...new Set(message.match(QUOTED))].map((name) => role + unquoted(name)) : []);
}

/** Whether two answers are to the same question. @type {(a: Answer, b: Answer) => boolean} */
export function contradict(a, b) {
  return a.flag === b.flag && (!REPEATABLE.includes(a.flag) || a.value.split("=")[0] === b.value.split("=")[0]);
}
