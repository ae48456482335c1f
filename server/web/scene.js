// A map's drawing, laid flat: one floor at a time, with y running down the screen.

/** @import {Drawing, Floor, Position} from "./gateway.js" */
/** @typedef {{x: number, y: number, floor: number}} Point */
/** @typedef {[Point, Point]} Line */

export class Scene {
  /** @param {Drawing} drawing */
  constructor(drawing) {
    this.drawing = drawing;
    /** @type {Floor[]} */
    this.floors = drawing.floorPlan.floors.length > 0 ? drawing.floorPlan.floors : [{ name: "", z: 0, racks: [], labels: [] }];
    const latitude = drawing.twoWayLines[1] ?? drawing.oneWayLines[1] ?? 0;
    this.squeeze = drawing.geographic ? Math.cos((latitude * Math.PI) / 180) : 1;
    this.twoWay = this.linesOf(drawing.twoWayLines);
    this.oneWay = this.linesOf(drawing.oneWayLines);
    this.closed = this.linesOf(drawing.closedLines);
    this.cells = drawing.gridRows.length > 0 ? paintCells(drawing.gridRows) : null;
  }

  /**
   * @param {Position} position
   * @returns {Point}
   */
  flatten({ x, y, z }) {
    const [east, north, up] = { UP_AXIS_X: [y, z, x], UP_AXIS_Y: [x, z, y] }[this.drawing.upAxis] ?? [x, y, z];
    const gaps = this.floors.map((floor) => Math.abs(floor.z - up));
    // A grid's first row is its top one.
    const down = this.drawing.gridRows.length > 0 ? north : -north;
    return { x: east * this.squeeze, y: down, floor: gaps.indexOf(Math.min(...gaps)) };
  }

  /**
   * @param {number[]} numbers
   * @returns {Line[]}
   */
  linesOf(numbers) {
    /** @param {number} i */
    const point = (i) => this.flatten({ x: numbers[i], y: numbers[i + 1], z: numbers[i + 2] });
    return Array.from({ length: numbers.length / 6 }, (_, line) => [point(6 * line), point(6 * line + 3)]);
  }

  /**
   * @param {number} floor
   * @returns {Line[]} Opposite corners.
   */
  racksOf(floor) {
    const { racks, z } = this.floors[floor];
    return racks.map(({ x, y, sizeX, sizeY }) => [this.flatten({ x, y, z }), this.flatten({ x: x + sizeX, y: y + sizeY, z })]);
  }

  /**
   * @param {number} floor
   * @returns {Point[]} Enough to find the floor's extent.
   */
  pointsOf(floor) {
    const corners = this.cells ? [{ x: 0, y: 0, floor }, { x: this.cells.width, y: this.cells.height, floor }] : [];
    const lines = [...this.twoWay, ...this.oneWay, ...this.closed, ...this.racksOf(floor)];
    return [...corners, ...lines.flat()].filter((point) => point.floor === floor);
  }
}

/**
 * @param {string[]} rows
 * @returns {HTMLCanvasElement} With a pixel for each cell.
 */
function paintCells(rows) {
  /** @type {Record<string, number[]>} */
  const colours = { ".": [255, 255, 255, 255], "#": [190, 199, 212, 255], x: [226, 110, 102, 255] };
  const image = new ImageData(rows[0].length, rows.length);
  [...rows.join("")].forEach((cell, index) => image.data.set(colours[cell], 4 * index));
  const canvas = document.createElement("canvas");
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
