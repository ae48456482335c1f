// The viewer: follows the chosen map, and hands clicks and painting to the chosen tool.
import { crowdTool } from "./crowd_tool.js";
import { byId, showText } from "../dom.js";
import { flowTool } from "./flow_tool.js";
import { call } from "../gateway.js";
import { showLatency } from "./latency.js";
import { showReport, showState } from "./map_panel.js";
import { MapView } from "./map_view.js";
import { ALL_FLOORS } from "../plan_view.js";
import { PrivateCopy } from "./private_copy.js";
import { routeTool } from "./route_tool.js";
import { Scene } from "../scene.js";
import { searchTool } from "./search_tool.js";
import { Latest, placeIn } from "./tool.js";

/** @import {Position} from "../gateway.js" */
/** @import {MapDetails, MapNode} from "./map_panel.js" */
/** @import {Point} from "../scene.js" */
/** @import {Tool} from "./tool.js" */

const POLL_MS = 1000;
const [maps, profiles, floors] = ["map", "profile", "floor"].map((id) => byId(id, HTMLSelectElement));
const fields = ["start", "goal"].map((id) => byId(id, HTMLInputElement));
const view = new MapView(byId("canvas", HTMLCanvasElement));
const copy = new PrivateCopy(() => maps.value);
const subject = () => ({ map: copy.name || maps.value, profile: profiles.value, minRevision: copy.revision });
const stage = { view, subject, refresh, guarded, compiled: () => details?.revision !== "0", agentRadius: () => details?.surface?.agentRadius ?? 0, ends: () => ends };
/** @type {Record<string, Tool>} */
const tools = { route: routeTool(stage), search: searchTool(stage), flow: flowTool(stage), crowd: crowdTool(stage, copy) };
const markings = new Latest();

let tool = tools.route;
/** @type {MapDetails | null} */
let details = null;
let drawnKey = "";
let busyDrawing = false;
/** @type {(Position | undefined)[]} Of the start and the goal. */
let ends = [];

/** @param {() => Promise<unknown>} work */
async function guarded(work) {
  try {
    await work();
  } catch (error) {
    showText("error", error instanceof Error ? error.message : `${error}`);
  }
  view.repaint();
}

/**
 * Keeps the choice if it is still there.
 * @param {HTMLSelectElement} select
 * @param {string[][]} options Values and texts.
 */
function offer(select, options) {
  if (JSON.stringify([...select.options].map(({ value, text }) => [value, text])) === JSON.stringify(options)) return;
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value, false, value === chosen)));
  select.disabled = options.length < 2;
}

async function update() {
  showText("error", "");
  const places = fields.map(({ id }) => placeIn(id));
  const located = places.map(async (node) => {
    if (!node || !view.scene) return undefined;
    if ("position" in node) return node.position;
    const point = "id" in node ? view.scene.pointOf(node.id) : view.scene.nodes.find(({ name }) => name === node.name);
    if (point) return view.scene.unflatten(point);
    if (!stage.compiled()) return undefined;
    return call("PathService/GetNode", { ...subject(), node }).then((reply) => reply.node.position, () => undefined);
  });
  ends = await markings.of(Promise.all(located));
  await tool.update();
}

/** @param {Position} position */
function placeText({ x, y, z }) {
  return (z === 0 && !details?.surface ? [x, y] : [x, y, z]).map((value) => Number(value.toFixed(3))).join(",");
}

/** @param {MapNode} node */
function visit(node) {
  fields[0].value = node.id || placeText(node.position ?? { x: 0, y: 0, z: 0 });
  fields[1].value = "";
  if (node.position && view.scene) {
    const point = view.scene.flatten(node.position);
    if (!view.shows(point) || view.isCovered(point)) floors.value = `${(view.floor = point.floor < view.scene.floors.length ? point.floor : ALL_FLOORS)}`;
    view.zoom((4 * view.fittedScale) / view.view.scale);
    const [x, y] = view.onScreen(point);
    view.pan(view.canvas.clientWidth / 2 - x, view.canvas.clientHeight / 2 - y);
  }
  guarded(update);
}

/** @param {MapDetails} map */
async function draw(map) {
  const drawing = map.hasPositions && (await call("PathService/GetDrawing", { ...subject(), includeNodes: true }));
  if (map.name !== subject().map) return;
  const scene = (view.scene = drawing ? new Scene(drawing) : null);
  const named = scene && (scene.ground || scene.floors.length > 1) ? scene.floors.map(({ name }, i) => [`${i}`, name]) : [];
  const all = [`${ALL_FLOORS}`, "All"];
  offer(floors, scene?.ground ? [all, ...named.reverse()] : [...named, all]);
  view.floor = Number(floors.value);
  view.headroom = (map.surface?.agentHeight ?? 0) / 2 || (scene?.ground?.size ?? 0) / 1000;
  view.unlinkedCells = scene?.cellsARow ? (map.report?.unlinkedNodes ?? []).flatMap(({ id }) => scene.pointOf(id) ?? []) : [];
  document.body.classList.toggle("plain", !scene);
  document.body.classList.toggle("surface", Boolean(map.surface));
  if (Object.keys(tools).some((name) => tool === tools[name] && !byId(`${name}-tab`).offsetParent)) choose("route");
  byId("smooth", HTMLInputElement).disabled = !scene?.cellsARow && !map.hasWaypoints;
  if (drawnKey === "") byId("smooth", HTMLInputElement).checked = map.hasWaypoints;
  showText("notice", !drawing ? "This map has no positions to draw. Type two names or ids to get a route." : drawing.tooLarge ? "This map is too large to draw in full." : "");
  showReport(map.report, visit);
}

async function refresh() {
  const name = subject().map;
  if (!name) return;
  /** @type {{map: MapDetails}} */
  const { map } = await call("MapService/GetMap", { map: name, minRevision: copy.revision });
  if (name !== subject().map) return;
  showState((details = map));
  offer(profiles, [["", "Any agent"], ...map.profiles.map((profile) => [profile.name, profile.name])]);
  const key = JSON.stringify([subject(), map.revision, map.hash || map.pendingHash]);
  if (key === drawnKey || busyDrawing) return;
  busyDrawing = true;
  await draw(map).finally(() => (busyDrawing = false));
  // If another map was chosen meanwhile, the next call draws that.
  drawnKey = name === subject().map ? key : "";
  // Not awaited, since a newer update may take its place.
  guarded(update);
}

function chooseMap() {
  tool.stop?.();
  markings.cancel();
  for (const field of fields) field.value = "";
  floors.replaceChildren();
  [view.scene, view.view.fitted, drawnKey, ends] = [null, true, "", []];
  history.replaceState(null, "", maps.value ? `?map=${encodeURIComponent(maps.value)}` : "./");
}

/** @param {string} name */
function choose(name) {
  tool.stop?.();
  tool = tools[name];
  document.body.dataset.tool = name;
  for (const each of Object.keys(tools)) byId(`${each}-tab`).ariaPressed = `${each === name}`;
}

/** @type {Map<string, string>} The name that each map's metrics go under. */
const labels = new Map();

async function listMaps() {
  /** @type {{name: string, parent: string}[]} */
  const all = [];
  let page = { maps: [], nextPageToken: "" };
  do {
    page = await call("MapService/ListMaps", { pageToken: page.nextPageToken });
    all.push(...page.maps);
  } while (page.nextPageToken);
  for (const { name, parent } of all) labels.set(name, parent || name);
  if (copy.name && drawnKey.includes(copy.name) && !all.some(({ name }) => name === copy.name)) copy.drop();
  const before = maps.value;
  offer(maps, all.filter(({ name }) => !PrivateCopy.isOne(name)).map(({ name }) => [name, name]));
  const wanted = new URLSearchParams(location.search).get("map") ?? "";
  if (!before && all.some(({ name }) => name === wanted)) maps.value = wanted;
  if (maps.value !== before) chooseMap();
  if (wanted && !all.some(({ name }) => name === wanted)) showText("missing", `There is no map "${wanted}".`);
  if (!maps.value) showText("notice", 'There are no maps yet. Add one with "signpost upload NAME FILE".');
}

async function follow() {
  try {
    await listMaps();
    await refresh();
    await showLatency(labels.get(maps.value) ?? "");
    showText("offline", "");
  } catch (error) {
    showText("offline", `${error instanceof Error ? error.message : error} Retrying.`);
  }
  setTimeout(follow, document.hidden ? 10 * POLL_MS : details?.compiling ? POLL_MS / 3 : POLL_MS);
}

/**
 * What to type for the place at a point: on waypoints and surfaces, the very position.
 * @param {Scene} scene
 * @param {Point} point
 */
function placeTextAt(scene, point) {
  const node = view.nodeNear(point, scene.cellsARow > 0 || details?.hasWaypoints || scene.ground ? 8 : Infinity);
  if (node) return node.name && !/^[-\d., ]+$|^name:/.test(node.name) ? node.name : node.id;
  return placeText(scene.unflatten(scene.cellsARow > 0 ? { ...point, x: Math.round(point.x), y: Math.round(point.y) } : (view.groundAt(point) ?? point)));
}

view.onTap = (/** @type {Point} */ point) => {
  const { tap } = tool;
  if (tap) return guarded(() => (showText("error", ""), tap(point)));
  if (!view.scene) return;
  const isGoal = tool === tools.flow || (fields[0].value !== "" && fields[1].value === "");
  fields[1].value = "";
  fields[isGoal ? 1 : 0].value = placeTextAt(view.scene, point);
  guarded(update);
};
view.paintUnderNodes = (/** @type {Scene} */ scene) => tool.paintUnder?.(scene);
view.paintOverNodes = (/** @type {Scene} */ scene) => {
  tool.paintOver?.(scene);
  if (tool.tap) return;
  ends.forEach((end, i) => end && (i === 1 || tool !== tools.flow) && view.paintEnd(scene.flatten(end), "AB"[i]));
};

for (const name of Object.keys(tools)) {
  byId(`${name}-tab`).addEventListener("click", () => {
    choose(name);
    guarded(update);
  });
}
for (const field of fields) field.addEventListener("change", () => guarded(update));
maps.addEventListener("change", () => {
  showText("missing", "");
  chooseMap();
  guarded(refresh);
});
profiles.addEventListener("change", () => guarded(refresh));
floors.addEventListener("change", () => {
  view.floor = Number(floors.value);
  view.repaint();
});
byId("zoom-in").addEventListener("click", () => view.zoom(1.5));
byId("zoom-out").addEventListener("click", () => view.zoom(1 / 1.5));
byId("zoom-fit").addEventListener("click", () => view.fit());
choose("route");
follow();
