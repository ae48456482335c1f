// A map's drawing, laid flat: floor by floor, with y running down the screen. A grid's cells are
// one unit wide, with its first row on top.
import { paintCells } from "./cell_image.js";
import { chooseCuts, floorOf, Ground } from "./ground.js";

/** @import {Drawing, Floor, Position} from "./gateway.js" */
/** @typedef {{x: number, y: number, floor: number, height?: number}} Point Without a height, it has its floor's. */
/** @typedef {[Point, Point]} Line */
/** @typedef {Point & {id: string, name: string, net: number, closed: boolean}} SceneNode */

const MOST_FLOORS = 12;
const LEAST_NODES_A_FLOOR = 4;

/**
 * @param {Point[]} points
 * @returns {Line[]}
 */
export function linesThrough(points) {
  return points.slice(1).map((point, i) => [points[i], point]);
}

export class Scene {
  /** @param {Drawing} drawing */
  constructor(drawing) {
    this.drawing = drawing;
    const { nodes, floorPlan, surface } = drawing;
    /** @type {("x" | "y" | "z")[]} East, north and up. */
    this.axes = drawing.upAxis === "UP_AXIS_X" ? ["y", "z", "x"] : drawing.upAxis === "UP_AXIS_Y" ? ["x", "z", "y"] : ["x", "y", "z"];
    /** @type {number[] | undefined} On a surface, the heights up to which its floors show it. */
    this.cuts = surface && chooseCuts(this.heightsOf(surface.points));
    /** @type {Floor[]} */
    this.floors = this.cuts?.map((z) => ({ name: `Up to height ${z}`, z, racks: [], labels: [] })) ?? (floorPlan.floors.length > 0 ? floorPlan.floors : this.floorsByHeight(nodes?.points ?? []));
    this.cells = drawing.gridRows.length > 0 ? paintCells(drawing.gridRows, drawing.gridNetRows) : null;
    // Rounded, so that the map stays where it is when its first line is closed or moved.
    const latitude = Math.round(drawing.twoWayLines[1] ?? drawing.oneWayLines[1] ?? 0);
    const squeeze = drawing.geographic ? Math.cos((latitude * Math.PI) / 180) : 1;
    this.stretch = this.cells ? { x: 1 / drawing.tileSize, y: 1 / drawing.tileSize } : { x: squeeze, y: -1 };

    this.ground = surface ? new Ground(surface, this.pointAt.bind(this), this.cuts ?? []) : null;
    this.twoWay = this.linesOf(drawing.twoWayLines);
    this.oneWay = this.linesOf(drawing.oneWayLines);
    this.closed = this.linesOf(drawing.closedLines);
    this.areas = this.linesOf(drawing.areaLines);
    this.walls = this.linesOf(drawing.wallLines);
    /** @type {Line[]} Opposite corners. */
    this.racks = this.floors.flatMap(({ racks, z }) => racks.map(({ x, y, sizeX, sizeY }) => /** @type {Line} */ ([this.flatten({ x, y, z }), this.flatten({ x: x + sizeX, y: y + sizeY, z })])));
    this.labels = this.floors.flatMap(({ labels, z }) => labels.map(({ text, x, y }) => ({ text, point: this.flatten({ x, y, z }) })));
    /** @type {SceneNode[]} Not the plain cells of a grid. */
    this.nodes = nodes?.ids.map((id, i) => ({ ...this.pointAt(nodes.points, i), id, name: nodes.names[i], net: nodes.nets[i], closed: nodes.closed[i] })) ?? [];
    this.nodesById = new Map(this.nodes.map((node) => [node.id, node]));
    // The width of the grid, if its cells are nodes.
    this.cellsARow = drawing.gridNetRows[0]?.length ?? 0;
  }

  /** @param {number[]} packed */
  heightsOf(packed) {
    const up = "xyz".indexOf(this.axes[2]);
    return packed.filter((_, i) => i % 3 === up);
  }

  /**
   * Nodes that lie at just a few heights are taken to be on floors.
   * @param {number[]} points
   */
  floorsByHeight(points) {
    const heights = [...new Set(this.heightsOf(points))].sort((a, b) => a - b);
    const layered = heights.length > 1 && heights.length <= Math.min(MOST_FLOORS, points.length / 3 / LEAST_NODES_A_FLOOR);
    return (layered ? heights : [0]).map((z) => ({ name: layered ? `Height ${z}` : "", z, racks: [], labels: [] }));
  }

  /**
   * @param {Position} position
   * @returns {Point}
   */
  flatten(position) {
    const [east, north, up] = this.axes.map((axis) => position[axis]);
    if (this.cuts) return { x: east * this.stretch.x, y: north * this.stretch.y, floor: floorOf(up, this.cuts), height: up };
    const floor = this.floors.reduce((best, { z }, i) => (Math.abs(z - up) < Math.abs(this.floors[best].z - up) ? i : best), 0);
    const frame = this.drawing.gridFrame;
    if (!frame) return { x: east * this.stretch.x, y: north * this.stretch.y, floor, height: up };
    const [dx, dy, cos, sin] = [(east - frame.x) / frame.resolution, (north - frame.y) / frame.resolution, Math.cos(frame.yaw), Math.sin(frame.yaw)];
    return { x: dx * cos + dy * sin - 0.5, y: dx * sin - dy * cos - 0.5, floor, height: up };
  }

  /**
   * @param {Point} point
   * @returns {Position}
   */
  unflatten({ x, y, floor, height }) {
    const frame = this.drawing.gridFrame;
    if (frame) {
      const [right, down, cos, sin] = [(x + 0.5) * frame.resolution, (y + 0.5) * frame.resolution, Math.cos(frame.yaw), Math.sin(frame.yaw)];
      return { x: frame.x + right * cos + down * sin, y: frame.y + right * sin - down * cos, z: 0 };
    }
    const position = { x: 0, y: 0, z: 0 };
    [x / this.stretch.x, y / this.stretch.y, height ?? this.floors[floor]?.z ?? 0].forEach((value, i) => (position[this.axes[i]] = value));
    return position;
  }

  /** @type {(packed: number[], i: number) => Point} */
  pointAt(packed, i) {
    return this.flatten({ x: packed[3 * i], y: packed[3 * i + 1], z: packed[3 * i + 2] });
  }

  /** @type {(packed: number[]) => Line[]} */
  linesOf(packed) {
    return Array.from({ length: packed.length / 6 }, (_, line) => [this.pointAt(packed, 2 * line), this.pointAt(packed, 2 * line + 1)]);
  }

  /** @type {(id: string) => Point | undefined} */
  pointOf(id) {
    const cell = Number(id);
    const isCell = cell >= 0 && cell < this.cellsARow * this.drawing.gridRows.length;
    return this.nodesById.get(id) ?? (isCell ? { x: cell % this.cellsARow, y: Math.floor(cell / this.cellsARow), floor: 0 } : undefined);
  }

  /** The id of the cell there, unless it is a wall. @type {(x: number, y: number) => string | undefined} */
  cellAt(x, y) {
    const cell = this.drawing.gridNetRows[Math.round(y)]?.[Math.round(x)] ?? "#";
    return cell === "#" ? undefined : `${Math.round(y) * this.cellsARow + Math.round(x)}`;
  }

  /** @returns {Point[]} Enough to find each floor's extent. */
  points() {
    const { cells, ground } = this;
    if (ground) return [{ x: ground.left, y: ground.top, floor: 0 }, { x: ground.right, y: ground.bottom, floor: 0 }];
    const corners = cells ? this.floors.flatMap((_, floor) => [{ x: -0.5, y: -0.5, floor }, { x: cells.width - 0.5, y: cells.height - 0.5, floor }]) : [];
    return [...corners, ...this.nodes, ...[...this.twoWay, ...this.oneWay, ...this.closed, ...this.racks, ...this.walls].flat()];
  }
}
