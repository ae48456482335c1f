// The toolbar over the map: it paints cells and drags nodes into the draft, and marks what is unsaved.
import { byId, showText } from "../../dom.js";
import { columnAndRow } from "./draft.js";
import { COLOURS } from "../../plan_view.js";

/** @import {MapFollower} from "../map_follower.js" */
/** @import {MapView} from "../map_view.js" */
/** @import {Point, Scene, SceneNode} from "../../scene.js" */

const BRUSHES = ["point", "wall", "floor", "terrain", "move"];
const UNSAVED_COLOUR = "#e09b00";
const TERRAIN_COLOUR = "#dfd1b1";
const NODE_REACH_PIXELS = 14;
const MIN_PIXELS_FOR_MARKS = 8;
const MAX_MARK_PIXELS = 12;

/**
 * The cells under a square brush that goes from one point to another.
 * @param {Point} from
 * @param {Point} to
 * @param {number} size
 */
function* cellsAlong(from, to, size) {
  const corner = (/** @type {number} */ middle) => Math.round(middle - (size - 1) / 2);
  const [lastX, lastY] = [corner(to.x), corner(to.y)];
  let [x, y] = [corner(from.x), corner(from.y)];
  const [width, height] = [Math.abs(lastX - x), Math.abs(lastY - y)];
  for (;;) {
    for (let i = 0; i < size * size; i++) yield [x + (i % size), y + Math.floor(i / size)];
    if (x === lastX && y === lastY) return;
    // Never a diagonal step, which would leave a gap for agents that cut corners.
    if (y === lastY || Math.abs(lastX - x) * height > Math.abs(lastY - y) * width) x += Math.sign(lastX - x);
    else y += Math.sign(lastY - y);
  }
}

export class Brushes {
  brush = "point";
  cost = byId("brush-cost", HTMLInputElement);
  size = byId("brush-size", HTMLSelectElement);
  floorCost = 1;
  /** The map's terrains when the cost was last suggested. */
  terrains = "";

  /**
   * @param {MapView} view
   * @param {MapFollower} follower
   * @param {() => void} refresh
   */
  constructor(view, follower, refresh) {
    this.view = view;
    this.follower = follower;
    this.draft = follower.copy.draft;
    for (const brush of BRUSHES) byId(`${brush}-brush`).addEventListener("click", () => this.choose(brush));
    view.onPress = (/** @type {Point} */ point) => {
      const move = this.begin(point);
      if (!move) return null;
      this.draft.beginStep();
      return {
        move: (/** @type {Point} */ to) => {
          move(to);
          // The first copy waits for the end of the stroke, since it may have to ask for the token.
          if (follower.copy.name) refresh();
        },
        end: refresh,
      };
    };
    this.choose("point");
  }

  /** @param {string} brush */
  choose(brush) {
    this.brush = document.body.dataset.brush = brush;
    for (const each of BRUSHES) byId(`${each}-brush`).ariaPressed = `${each === brush}`;
  }

  /** A grid's cells stay where they are, and so do the waypoints that are made from them. @param {SceneNode} node */
  isMovable({ id }) {
    const { view, follower } = this;
    const cells = view.scene?.cells;
    const cellsAreNodes = cells && (view.scene?.cellsARow || follower.shown?.hasWaypoints);
    return !cellsAreNodes || Number(id) < 0 || Number(id) >= cells.width * cells.height;
  }

  /** Offers the brushes that suit the map. */
  follow() {
    const { scene } = this.view;
    const paints = Boolean(scene?.cells);
    // A grid that only blocks the sight of links has no use for costs.
    const hasTerrain = paints && Boolean(scene?.cellsARow || this.follower.shown?.hasWaypoints);
    const moves = scene?.nodes.some((node) => this.isMovable(node)) ?? false;
    const offered = { point: paints || moves, wall: paints, floor: paints, terrain: hasTerrain, move: moves };
    for (const [brush, isOffered] of Object.entries(offered)) byId(`${brush}-brush`).hidden = !isOffered;
    if (byId(`${this.brush}-brush`).hidden) this.choose("point");
    showText("no-brushes", scene && !offered.point ? "This map has no cells to paint and no nodes to drag." : "");
    const costs = scene?.drawing.terrainCosts ?? [];
    byId("terrain-costs").replaceChildren(...costs.map((cost) => new Option(`${cost}`)));
    if (!this.draft.isEmpty || this.terrains === `${costs}`) return;
    this.terrains = `${costs}`;
    // A robot's map costs its resolution, and a coarsened one the side of its cells.
    const usual = scene?.drawing.gridFrame?.resolution ?? 1;
    this.floorCost = costs.includes(usual) ? usual : (costs[0] ?? usual);
    byId("floor-brush").title = `Floor, at a cost of ${this.floorCost}`;
    this.cost.value = `${costs.find((cost) => cost > this.floorCost) ?? Number((3 * this.floorCost).toPrecision(12))}`;
  }

  /**
   * @param {Point} point
   * @returns {((to: Point) => void) | null} What to do with each point of the stroke. Null leaves it to pan.
   */
  begin(point) {
    const { scene } = this.view;
    if (!scene || this.brush === "point" || this.draft.isSaving) return null;
    if (this.brush === "move") return this.beginDrag(scene, point);
    if (this.brush === "terrain" && !this.cost.reportValidity()) return null;
    const cost = this.brush === "wall" ? null : this.brush === "floor" ? this.floorCost : this.cost.valueAsNumber;
    let last = point;
    return (to) => {
      const cells = [...cellsAlong(last, to, Number(this.size.value))].filter(([column, row]) => this.wouldChange(column, row, cost));
      if (cells.length > 0) this.draft.add({ cells: new Map(cells.map((cell) => [`${cell}`, cost])) });
      last = to;
    };
  }

  /** @type {(column: number, row: number, cost: number | null) => boolean} */
  wouldChange(column, row, cost) {
    const drawing = this.view.scene?.drawing;
    const [drawn, cell] = [drawing?.gridRows[row]?.[column], `${column},${row}`];
    if (drawn === undefined) return false;
    const isWall = this.draft.changes.cells.has(cell) ? this.draft.changes.cells.get(cell) === null : drawn === "#";
    if (isWall && this.brush === "terrain") return false; // Only the floor brush opens a wall.
    if (this.draft.changes.cells.has(cell)) return this.draft.changes.cells.get(cell) !== cost;
    // What has just been undone is still drawn, so the drawing does not tell what is there.
    if (this.follower.drawnChanges.cells.has(cell)) return true;
    return cost === null ? drawn !== "#" : drawn !== "." || cost !== drawing?.terrainCosts[0];
  }

  /** @type {(scene: Scene, point: Point) => ((to: Point) => void) | null} */
  beginDrag(scene, point) {
    const { view } = this;
    const node = view.nodeNear(point, NODE_REACH_PIXELS);
    if (!node || !this.isMovable(node)) return null;
    // Or the view would be fitted anew, under the pointer, as the map grows.
    view.view.fitted = false;
    const pixel = Math.abs(scene.drawing.gridFrame?.resolution ?? 1 / scene.stretch.y) / view.view.scale;
    const decimals = Math.min(Math.max(Math.ceil(-Math.log10(pixel)), 0), 12);
    return (to) => {
      const spot = { ...node, x: node.x + to.x - point.x, y: node.y + to.y - point.y };
      const landing = scene.ground ? view.groundAt(spot) : spot;
      if (!landing || to === point) return;
      const position = scene.unflatten(landing);
      for (const axis of scene.axes.slice(0, 2)) position[axis] = Number(position[axis].toFixed(decimals));
      this.draft.add({ moves: new Map([[node.id, position]]) });
    };
  }

  /** Shows the changes that the drawing does not have yet, and marks them all. @param {Scene} scene */
  paint(scene) {
    const { view } = this;
    const [{ cells, moves }, drawn] = [this.draft.changes, this.follower.drawnChanges];
    const side = view.view.scale;
    const mark = Math.min(side / 3, MAX_MARK_PIXELS);
    for (const [cell, cost] of cells) {
      const [x, y] = columnAndRow(cell);
      const [left, top] = view.onScreen({ x: x - 0.5, y: y - 0.5 });
      if (drawn.cells.get(cell) !== cost) {
        view.pen.fillStyle = cost === null ? COLOURS.wall : cost === this.floorCost ? COLOURS.paper : TERRAIN_COLOUR;
        view.pen.fillRect(left, top, side, side);
      }
      view.pen.fillStyle = UNSAVED_COLOUR;
      if (side >= MIN_PIXELS_FOR_MARKS) view.pen.fillRect(left, top, mark, mark);
    }
    for (const [id, position] of moves) {
      const [from, to] = [scene.pointOf(id), scene.flatten(position)];
      if (from) view.paintLines([[from, to]], UNSAVED_COLOUR, 2);
      view.paintDots([to], UNSAVED_COLOUR, 9);
    }
  }
}
