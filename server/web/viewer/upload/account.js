// What an upload came to, and the account of how its files were read.
import { formatCount } from "../display.js";
import { make } from "../../dom.js";
import { describeEdits } from "../map_details.js";

/** @import {Edit, MapDetails} from "../map_details.js" */
/** @typedef {{format: string, columns: {table: string, role: string, title: string, unit: string}[], passedOver: string[], assumed: string[]}} Account */
/** @typedef {{map: MapDetails, unchanged: boolean, superseded: boolean, revision: string, hash: string, droppedEdits: Edit[], account?: Account}} UploadReply */

/** @param {MapDetails} map */
export function describeSize({ surface, nodeCount, edgeCount }) {
  return surface ? formatCount(surface.polygonCount, "polygon") : `${formatCount(nodeCount, "node")} and ${formatCount(edgeCount, "edge")}`;
}

/** @param {UploadReply} reply */
function describeOutcome({ map, unchanged, superseded, revision }) {
  if (superseded) return `Someone else uploaded "${map.name}" at the same time, and theirs stays.`;
  return unchanged ? `"${map.name}" is this map already, so nothing changed.` : `Uploaded "${map.name}" as revision ${revision}.`;
}

/** @param {Account} account */
function describeAccount({ format, columns, passedOver, assumed }) {
  const tables = [...new Set(columns.map(({ table }) => table))].map((table) => {
    const roles = columns.filter((column) => column.table === table).map(({ role, title, unit }) => `${role} is "${title}"${unit && ` in ${unit}`}`);
    return `${table}: ${roles.join(", ")}.`;
  });
  return [`Read as ${format}.`, ...tables, ...passedOver.map((text) => `Passed over: ${text}.`), ...assumed.map((text) => `Assumed: ${text}.`)];
}

/**
 * @param {UploadReply} reply
 * @param {(remark: string) => HTMLElement[]} makeSuggestions
 */
export function makeAccount(reply, makeSuggestions) {
  const remarks = reply.account ? describeAccount(reply.account) : [];
  const dropped = reply.droppedEdits.length > 0 ? [make("p", "warning", `The new map lacks the targets of these edits, so they end: ${describeEdits(reply.droppedEdits)}.`)] : [];
  return [make("p", reply.superseded ? "warning" : "good", describeOutcome(reply)), ...dropped, make("ol", "", ...remarks.map((remark) => make("li", "", remark, ...makeSuggestions(remark))))];
}
