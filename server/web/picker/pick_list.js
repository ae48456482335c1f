// What was scanned, pasted or opened, as the server reads it.
import { call } from "../gateway.js";

/**
 * One line of a list. Whatever the list lacks is empty.
 * @typedef {object} Pick
 * @property {string} bin The list's own, where the stock was set aside.
 * @property {number} group
 * @property {string} quantity
 * @property {string} unit
 * @property {string} item
 * @property {string} order
 * @property {string} tote
 * @property {string} cart
 * @property {string[]} spareBins
 * @property {{title: string, text: string}[]} cells The other columns.
 */
/** @typedef {{picks: Pick[], remarks: string}} PickList The remarks say how it was read. */

const MAX_FILE_MIB = 4;

/** @type {Pick} */
export const BLANK_PICK = { bin: "", group: 0, quantity: "", unit: "", item: "", order: "", tote: "", cart: "", spareBins: [], cells: [] };

/** Such as "5 CASE × Drum". @param {Pick} pick */
export const describeGoods = ({ quantity, unit, item }) => [quantity, unit, quantity && "×", item].filter(Boolean).join(" ");

/** Whether there is nothing to read but the bin, as in a list of scans. @param {Pick} pick */
export const isBare = (pick) => !describeGoods(pick) && !pick.order && !pick.tote && pick.cells.length === 0;

/** The columns in which a planned list says how it is to be walked. @type {Map<string, string>} */
const TERM_TITLES = new Map([["Moving as", "profile"], ["Route start", "start"], ["Route end", "end"]]);
const LAST_BIN = "(last bin)";

/**
 * Parts those columns from the others.
 * @param {Pick[]} rows
 * @returns {{picks: Pick[], terms: {profile?: string, start?: string, end?: string}}}
 */
export function takeTerms(rows) {
  const isTerm = (/** @type {{title: string}} */ { title }) => TERM_TITLES.has(title);
  const terms = rows[0].cells.filter(isTerm).map(({ title, text }) => [TERM_TITLES.get(title), text === LAST_BIN ? "" : text]);
  return { picks: rows.map((row) => ({ ...row, cells: row.cells.filter((cell) => !isTerm(cell)) })), terms: Object.fromEntries(terms) };
}

/**
 * Whether a label is the list's bin, which the server finds in any letter case, without its
 * separators, or without a number's leading zeros.
 * @type {(label: string, bin: string) => boolean}
 */
export function isLabelOf(label, bin) {
  const [ours, theirs] = [label, bin].map((code) => code.toLowerCase().split(/[^\p{L}\p{N}]+/u));
  const bare = (/** @type {string[]} */ parts) => parts.join("").replace(/^0+(?=\d+$)/, "");
  return ours.length > 1 && theirs.length > 1 ? ours.join() === theirs.join() : bare(ours) === bare(theirs);
}

/** The server's messages name options of the command line, which a picker does not have. @param {string} text */
const withoutOptions = (text) => text.replace(/(,? or give|; to ignore it, give|; choose one with) --.*/, "");

/**
 * @param {{text: string} | {file: string}} request
 * @returns {Promise<PickList>}
 */
async function read(request) {
  /** @type {{picks: Partial<Pick>[], account: {assumed?: string[], passedOver?: string[]}}} */
  const { picks, account } = await call("MapService/ReadPickList", request).catch((error) => {
    throw new Error(withoutOptions(error.message).replace(/^list:(\d+)/, "Row $1").replace(/^list: /, ""));
  });
  const assumed = (account.assumed ?? []).map((remark) => `${withoutOptions(remark)}.`);
  const passedOver = (account.passedOver ?? []).map((remark) => `Passed over ${remark.replace(/^list[:\d]* /, "")}.`);
  return { picks: picks.map((row) => ({ ...BLANK_PICK, ...row })), remarks: [...assumed, ...passedOver].join(" ") };
}

/** @param {string} text */
export async function readText(text) {
  if (text.trim() === "") throw new Error("The list is empty.");
  return read({ text });
}

/** @param {File} file CSV or .xlsx. */
export async function readFile(file) {
  if (file.size === 0) throw new Error(`${file.name} is empty.`);
  if (file.size > MAX_FILE_MIB << 20) throw new Error(`${file.name} is larger than the limit of ${MAX_FILE_MIB} MiB.`);
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
  return read({ file: url.slice(url.lastIndexOf(",") + 1) });
}
