// Places as the From and To fields spell them.
import { byId } from "../dom.js";

/** @import {Place, Position} from "../gateway.js" */
/** @import {MapView} from "./map_view.js" */
/** @import {Point, Scene} from "../scene.js" */

const NODE_REACH_PIXELS = 8;

/** Empty unless the text is two or three numbers. @param {string} text */
function coordinatesIn(text) {
  const numbers = text.split(",").map((part) => (part.trim() === "" ? NaN : Number(part)));
  return numbers.length < 2 || numbers.length > 3 || numbers.some(Number.isNaN) ? [] : numbers;
}

/**
 * Reads an id, a position or a name, as the command line does.
 * @param {string} text
 * @returns {Place}
 */
function readPlace(text) {
  if (/^-?\d+$/.test(text)) return { id: text };
  const [x, y, z = 0] = coordinatesIn(text);
  return x === undefined ? { name: text.replace(/^name:/, "") } : { position: { x, y, z } };
}

/** @param {string} field */
export function placeIn(field) {
  const text = byId(field, HTMLInputElement).value.trim();
  return text === "" ? null : readPlace(text);
}

/** Its name if it has one, marked if that would be read as something else. @param {{id: string, name: string}} node */
export function nodeText({ id, name }) {
  if (!name || name !== name.trim()) return id;
  const place = readPlace(name);
  return "name" in place && place.name === name ? name : `name:${name}`;
}

/** Whether two numbers say all there is to say of a position. @param {Scene} scene */
const isFlat = (scene) => !scene.ground && scene.axes[2] === "z" && scene.nodes.every(({ height }) => height === 0);

/** @type {(scene: Scene | null, position: Position) => string} */
export function positionText(scene, { x, y, z }) {
  const decimals = scene?.drawing.geographic ? 7 : 3;
  return (z === 0 && (!scene || isFlat(scene)) ? [x, y] : [x, y, z]).map((value) => Number(value.toFixed(decimals))).join(",");
}

/** The height of what is shown at a point of the plan. @type {(view: MapView, point: Point) => number} */
function heightAt(view, point) {
  if (view.scene?.cellsARow) return 0;
  return (view.groundAt(point) ?? view.nodeNear(point, Infinity))?.height ?? 0;
}

/**
 * Gives a typed x,y the height of the floor that is shown. Any other text comes back as it is.
 * @param {MapView} view
 * @param {string} text
 */
export function withHeight(view, text) {
  const { scene } = view;
  const numbers = coordinatesIn(text);
  if (!scene || numbers.length !== 2 || scene.cellsARow > 0 || isFlat(scene)) return text;
  const [east, north, up] = scene.axes;
  const position = { x: 0, y: 0, z: 0, [east]: numbers[0], [north]: numbers[1] };
  return positionText(scene, { ...position, [up]: heightAt(view, scene.flatten(position)) });
}

/**
 * What to type for the place at a point.
 * @param {MapView} view
 * @param {Scene} scene
 * @param {Point} point
 * @param {boolean} hasWaypoints There, as on a surface, routes run between the very positions.
 */
export function placeTextAt(view, scene, point, hasWaypoints) {
  const node = view.nodeNear(point, scene.cellsARow > 0 || hasWaypoints || scene.ground ? NODE_REACH_PIXELS : Infinity);
  if (node) return nodeText(node);
  const spot = scene.cellsARow > 0 ? { ...point, x: Math.round(point.x), y: Math.round(point.y) } : point;
  return positionText(scene, scene.unflatten({ ...spot, height: heightAt(view, spot) }));
}
