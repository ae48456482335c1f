// What was scanned or pasted, as the server reads it.
import { call } from "./gateway.js";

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
 * @returns {Promise<Pick[]>}
 */
export async function readPickList(text) {
  if (text.trim() === "") throw new Error("The list is empty.");
  /** @type {{picks: any[]}} */
  const { picks } = await call("MapService/ReadPickList", { text });
  return picks.map((row) => ({ bin: row.bin, group: row.group ?? 0, about: describe(row) }));
}
