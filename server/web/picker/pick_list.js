// What was scanned or pasted, as the server reads it.
import { call } from "../gateway.js";

/** @typedef {{bin: string, group: number, about: string}} Pick */

/**
 * @param {Record<string, string | undefined>} row A Pick message.
 * @returns {string} Such as "5 CASE × Drum, order 17".
 */
function describe({ quantity, unit, item, order, tote }) {
  const what = [quantity, quantity && unit, quantity && "×", item].filter(Boolean).join(" ");
  return [what, order && `order ${order}`, tote && `tote ${tote}`].filter(Boolean).join(", ");
}

/**
 * @param {string} text
 * @returns {Promise<{picks: Pick[], remarks: string}>} The remarks say how it was read.
 */
export async function readPickList(text) {
  if (text.trim() === "") throw new Error("The list is empty.");
  /** @type {{picks: any[], account: {assumed?: string[], passedOver?: string[]}}} */
  const { picks, account } = await call("MapService/ReadPickList", { text });
  // What follows a semicolon is advice for the command line.
  const assumed = (account.assumed ?? []).map((remark) => `${remark.split(";")[0]}.`);
  const passedOver = (account.passedOver ?? []).map((remark) => `Passed over ${remark.replace(/^list[:\d]* /, "")}.`);
  return {
    picks: picks.map((row) => ({ bin: row.bin, group: row.group ?? 0, about: describe(row) })),
    remarks: [...assumed, ...passedOver].join(" "),
  };
}
