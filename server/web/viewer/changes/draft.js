// The changes to a map that have not been saved. They live in the page, so they outlast the private
// copy, a restart of the server, and the map's replacement.
import { formatCount } from "../display.js";

/** @import {Position} from "../../gateway.js" */
/**
 * @typedef {object} Changes
 * @property {Map<string, number | null>} cells From "column,row" to a cost, or to null for a wall.
 * @property {Map<string, Position>} moves By the node's id.
 */

/** @type {Changes} */
export const NO_CHANGES = { cells: new Map(), moves: new Map() };

/** @type {(earlier: Changes, later: Changes) => Changes} */
const merged = (earlier, later) => ({ cells: new Map([...earlier.cells, ...later.cells]), moves: new Map([...earlier.moves, ...later.moves]) });

/** @param {string} cell */
export const columnAndRow = (cell) => cell.split(",").map(Number);

/** The fields of an AmendMap request. @param {Changes} changes */
export function amendmentOf({ cells, moves }) {
  /** @type {Map<number | null, number[]>} */
  const byCost = new Map([...new Set(cells.values())].map((cost) => [cost, []]));
  for (const [cell, cost] of cells) byCost.get(cost)?.push(...columnAndRow(cell));
  return {
    paint: [...byCost].map(([cost, packed]) => ({ cells: packed, cost: cost ?? undefined })),
    moveNodes: [...moves].map(([id, position]) => ({ node: { id }, position, stretchEdges: true })),
  };
}

export class Draft {
  /** All of them. It is replaced and never changed, so others may keep it. */
  changes = NO_CHANGES;
  /** @type {Changes[]} What `changes` was before each stroke or drag. */
  history = [];
  /** Of the real map on which the first change was made. */
  baseHash = "";
  /** Changes are not taken while they are being saved. */
  isSaving = false;
  isNewStep = true;

  /** @param {() => void} onChanged */
  constructor(onChanged) {
    this.onChanged = onChanged;
  }

  get isEmpty() {
    return this.changes === NO_CHANGES;
  }

  /** What is added from now on is undone together. */
  beginStep() {
    this.isNewStep = true;
  }

  /** @param {Partial<Changes>} more */
  add(more) {
    if (this.isNewStep) this.history.push(this.changes);
    this.isNewStep = false;
    this.set(merged(this.changes, { ...NO_CHANGES, ...more }));
  }

  undo() {
    this.beginStep();
    this.set(this.history.pop() ?? NO_CHANGES);
  }

  clear() {
    this.history = [];
    this.undo();
  }

  /** @param {Changes} changes */
  set(changes) {
    this.changes = changes;
    this.onChanged();
  }

  describe() {
    const { cells, moves } = this.changes;
    return [cells.size > 0 && `${formatCount(cells.size, "cell")} painted`, moves.size > 0 && `${formatCount(moves.size, "node")} moved`].filter(Boolean).join(" and ");
  }
}
