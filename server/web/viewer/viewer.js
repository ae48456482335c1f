// The viewer: ties the map, the tools, the unsaved changes and the uploads together.
import { Brushes } from "./changes/brushes.js";
import { ChangeBar } from "./changes/change_bar.js";
import { crowdTool } from "./tools/crowd_tool.js";
import { formatError, showNews } from "./display.js";
import { byId, showText } from "../dom.js";
import { Doors } from "./changes/doors.js";
import { Draft } from "./changes/draft.js";
import { FloorChooser } from "./floor_chooser.js";
import { flowTool } from "./tools/flow_tool.js";
import { call, Unavailable } from "../gateway.js";
import { showLatency } from "./latency.js";
import { MapChooser } from "./map_chooser.js";
import { MapFollower } from "./map_follower.js";
import { MapView } from "./map_view.js";
import { nodeText, placeIn, placeTextAt, positionText, withHeight } from "./places.js";
import { PrivateCopy } from "./changes/private_copy.js";
import { makeReport } from "./report.js";
import { routeTool } from "./tools/route_tool.js";
import { searchTool } from "./tools/search_tool.js";
import { Latest } from "./turns.js";
import { UploadDialog } from "./upload/upload_dialog.js";

/** @import {Position} from "../gateway.js" */
/** @import {MapNode} from "./map_details.js" */
/** @import {Point, Scene} from "../scene.js" */
/** @import {Stage, Tool} from "./tools/tool.js" */

const POLL_MS = 1000;
const fields = ["start", "goal"].map((id) => byId(id, HTMLInputElement));
const view = new MapView(byId("canvas", HTMLCanvasElement));
const floors = new FloorChooser(view);
const draft = new Draft(onChanged);
const doors = new Doors();
const copy = new PrivateCopy(draft, doors, refresh);
/** @type {MapChooser} */
const chooser = new MapChooser(() => changeBar.mayDiscard(), onMapChosen);
const follower = new MapFollower(chooser, copy, onDrawn, onChecked);
const changeBar = new ChangeBar(follower, refresh);
const brushes = new Brushes(view, follower, refresh);
/** @type {Stage} */
const stage = {
  view,
  subject: () => follower.subject(),
  refresh,
  guarded,
  compiled: () => follower.shown?.revision !== "0",
  agentRadius: () => follower.shown?.surface?.agentRadius ?? 0,
  ends: () => ends,
};
/** @type {Record<string, Tool>} */
const tools = { route: routeTool(stage), search: searchTool(stage), flow: flowTool(stage), crowd: crowdTool(stage, copy) };
const markings = new Latest();

let tool = tools.route;
/** @type {(Position | undefined)[]} Of the start and the goal. */
let ends = [];
// Of the real map that the drawing was made from.
let drawnHash = "";
let reportKey = "";
// Whether the tool's question went unanswered, and is to be asked again once the server answers.
let isAnswerOwed = false;

/** Shows the work's error, until some later work succeeds. @param {() => Promise<unknown>} work */
async function guarded(work) {
  try {
    await work();
    showText("error", "");
  } catch (error) {
    isAnswerOwed ||= error instanceof Unavailable;
    showText("error", formatError(error));
  }
  view.repaint();
}

/** A failure is left to poll(), which tries again and says what is wrong. */
function refresh() {
  return follower.refresh().catch(() => {});
}

/** @param {string} field */
async function locate(field) {
  const node = placeIn(field);
  if (!node || !view.scene) return undefined;
  if ("position" in node) return node.position;
  const point = "id" in node ? view.scene.pointOf(node.id) : view.scene.nodes.find(({ name }) => name === node.name);
  if (point) return view.scene.unflatten(point);
  if (!stage.compiled()) return undefined;
  return call("PathService/GetNode", { ...stage.subject(), node }).then((reply) => reply.node.position, () => undefined);
}

async function update() {
  isAnswerOwed = false;
  ends = await markings.of(Promise.all(fields.map(({ id }) => locate(id))));
  if (follower.shown) await tool.update();
}

/** @type {(node: MapNode, profile: string) => Promise<void>} */
async function visit(node, profile) {
  follower.profiles.value = profile;
  await refresh();
  fields[0].value = node.id ? nodeText(node) : positionText(view.scene, node.position ?? { x: 0, y: 0, z: 0 });
  fields[1].value = "";
  if (node.position && view.scene) {
    const point = view.scene.flatten(node.position);
    floors.reveal(point);
    view.closeIn(point);
  }
  guarded(update);
}

/** @param {Scene | null} scene */
function onDrawn(scene) {
  const map = follower.shown;
  const hash = map ? copy.baseHash || map.hash || map.pendingHash : "";
  if (hash !== drawnHash) tool.stop();
  if (!drawnHash) byId("smooth", HTMLInputElement).checked = map?.hasWaypoints ?? false;
  drawnHash = hash;
  view.scene = scene;
  view.headroom = (map?.surface?.agentHeight ?? 0) / 2 || (scene?.ground?.size ?? 0) / 1000;
  if (map) floors.follow(scene);
  else floors.reset();
  brushes.follow();
  document.body.classList.toggle("empty", !map);
  document.body.classList.toggle("plain", !scene);
  document.body.classList.toggle("surface", Boolean(map?.surface));
  if (map && !byId(`${document.body.dataset.tool}-tab`).offsetParent) choose("route");
  byId("smooth", HTMLInputElement).disabled = !scene?.cellsARow && !map?.hasWaypoints;
  showText("notice", map && !scene ? "This map has no positions to draw or change. Type two names or ids to get a route." : scene?.drawing.tooLarge ? "This map is too large to draw in full." : "");
  guarded(update);
}

function onChecked() {
  changeBar.show(view.scene);
  doors.show();
  const [report, profile] = [follower.shown?.report, follower.profiles.value];
  // Buttons that are made anew would forget which example is next.
  const key = JSON.stringify([report, profile, follower.shown?.hash]);
  if (key === reportKey) return;
  reportKey = key;
  byId("report").replaceChildren(...makeReport(report, profile, visit));
  const { scene } = view;
  const own = report?.profiles.find(({ name }) => name === profile)?.report ?? report;
  view.unlinkedCells = scene?.cellsARow ? (own?.unlinkedNodes ?? []).flatMap(({ id }) => scene.pointOf(id) ?? []) : [];
  view.repaint();
}

function onChanged() {
  changeBar.show(view.scene);
  view.repaint();
}

function onMapChosen() {
  showNews(doors.isEmpty ? "" : "The doors that you shut or opened went with the page's copy of the last map.");
  for (const field of fields) field.value = "";
  draft.clear();
  doors.clear();
  copy.leave();
  brushes.choose("point");
  follower.reset();
  view.fit();
  refresh();
}

/** @param {string} name */
function choose(name) {
  tool.stop();
  tool = tools[name];
  document.body.dataset.tool = name;
  for (const each of Object.keys(tools)) byId(`${each}-tab`).ariaPressed = `${each === name}`;
}

async function poll() {
  try {
    await chooser.list();
    await follower.refresh();
    if (isAnswerOwed) guarded(update);
    await showLatency(chooser.labels.get(chooser.name) ?? "");
    showText("offline", "");
  } catch (error) {
    showText("offline", `${formatError(error)} Retrying.`);
  }
  setTimeout(poll, document.hidden ? 10 * POLL_MS : follower.shown?.compiling ? POLL_MS / 3 : POLL_MS);
}

/** @type {(name: string, hash: string) => Promise<void>} */
async function onUploaded(name, hash) {
  follower.ownHash = hash;
  showNews(name === chooser.name && !draft.isEmpty ? "Your unsaved changes now lie on top of the upload." : "");
  await chooser.list();
  await chooser.choose(name);
  await refresh();
}

view.onTap = (/** @type {Point} */ point) => {
  if (tool.tap) return tool.tap(point);
  if (!view.scene) return;
  const isGoal = tool === tools.flow || (fields[0].value !== "" && fields[1].value === "");
  fields[1].value = "";
  fields[isGoal ? 1 : 0].value = placeTextAt(view, view.scene, point, follower.shown?.hasWaypoints ?? false);
  guarded(update);
};
view.paintUnderNodes = (/** @type {Scene} */ scene) => {
  tool.paintUnder?.(scene);
  brushes.paint(scene);
};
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
for (const field of fields) {
  field.addEventListener("input", () => showText("error", ""));
  field.addEventListener("change", () => {
    field.value = withHeight(view, field.value);
    guarded(update);
  });
}
follower.profiles.addEventListener("change", refresh);
byId("dismiss").addEventListener("click", () => showNews(""));
byId("zoom-in").addEventListener("click", () => view.zoom(1.5));
byId("zoom-out").addEventListener("click", () => view.zoom(1 / 1.5));
byId("zoom-fit").addEventListener("click", () => view.fit());
new UploadDialog(onUploaded, (node, profile, map) => map === chooser.name && visit(node, profile));
choose("route");
poll();
