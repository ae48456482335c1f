// The viewer: bots that walk to random goals on one batch a tick, and doors to shut on them.
import { byId, showText } from "../dom.js";
import { call } from "../gateway.js";
import { COLOURS } from "../plan_view.js";
import { formatNumber, formatTime, showFacts } from "./tool.js";

/** @import {PrivateCopy} from "./private_copy.js" */
/** @import {Point, Scene} from "../scene.js" */
/** @import {Stage, Tool} from "./tool.js" */
/** @typedef {{from: string, to: string, goal: string, aside: number[]}} Bot */

const BOT_COUNT = 200;
const TICK_MS = { cells: 140, nodes: 450 };
const NODE_REACH_PIXELS = 12;

/** The ids of the largest net. @param {Scene} scene */
function mainNet(scene) {
  const ids = scene.nodes.filter((node) => node.net === 0).map((node) => node.id);
  scene.drawing.gridNetRows.forEach((row, y) => {
    for (let x = row.indexOf("a"); x >= 0; x = row.indexOf("a", x + 1)) ids.push(`${y * row.length + x}`);
  });
  return ids;
}

/**
 * @param {Stage} stage
 * @param {PrivateCopy} copy
 * @returns {Tool}
 */
export function crowdTool({ view, subject, refresh, guarded, compiled }, copy) {
  /** @type {Bot[]} */
  let bots = [];
  /** @type {string[]} */
  let ids = [];
  let [tickedAt, tickMs, timer, arrivals] = [0, 0, 0, 0];
  const anywhere = () => ids[Math.floor(Math.random() * ids.length)];

  async function tick() {
    const crowd = bots;
    try {
      const reply = await call("PathService/BatchNextHop", { ...subject(), starts: crowd.map((bot) => bot.to), goals: crowd.map((bot) => bot.goal) });
      if (crowd !== bots) return;
      crowd.forEach((bot, i) => {
        [bot.from, bot.to] = [bot.to, reply.outcomes[i] === "OUTCOME_UNKNOWN_START" ? anywhere() : reply.nextIds[i]];
        if (reply.outcomes[i] === "OUTCOME_ARRIVED") arrivals++;
        if (reply.outcomes[i] !== "OUTCOME_FOUND") bot.goal = anywhere();
      });
      tickedAt = performance.now();
      showFacts("crowd-facts", [["Bots", `${crowd.length}`], ["Arrivals", formatNumber(arrivals)], ["One batch", formatTime(reply.serverMs)], ["Revision", reply.revision]]);
    } finally {
      if (crowd === bots) timer = setTimeout(() => guarded(tick), tickMs);
    }
  }

  async function update() {
    if (!view.scene || !compiled()) return;
    ids = mainNet(view.scene);
    tickMs = view.scene.cellsARow > 0 ? TICK_MS.cells : TICK_MS.nodes;
    if (bots.length > 0 || ids.length === 0) return;
    bots = Array.from({ length: BOT_COUNT }, anywhere).map((id) => ({ from: id, to: id, goal: anywhere(), aside: [Math.random() - 0.5, Math.random() - 0.5] }));
    await tick();
  }

  /**
   * @param {Scene} scene
   * @param {Point} point
   * @returns {Promise<{target: object, name: string, closed: boolean} | null>}
   */
  async function doorAt(scene, point) {
    const id = view.nodeNear(point, NODE_REACH_PIXELS)?.id ?? scene.cellAt(point.x, point.y);
    if (id) {
      const { node, closed } = await call("PathService/GetNode", { ...subject(), node: { id } });
      return { target: { node: { id } }, name: node.name || `node ${id}`, closed };
    }
    const near = view.nodeNear(point, Infinity);
    if (scene.cellsARow > 0 || !near) return null;
    // The click has no height, so it takes that of the nearest node.
    const { node } = await call("PathService/GetNode", { ...subject(), node: { id: near.id } });
    const position = { ...scene.unflatten(point), [scene.axes[2]]: node.position[scene.axes[2]] };
    const [match] = (await call("PathService/ClosestEdge", { ...subject(), position, includeClosed: true })).matches;
    const hit = match && scene.flatten(match.point);
    if (!hit || Math.hypot(hit.x - point.x, hit.y - point.y) * view.view.scale > NODE_REACH_PIXELS) return null;
    const { source, target, name, cost } = match.edge;
    return { target: { edge: { source, target } }, name: name || `the edge from ${source} to ${target}`, closed: cost === "Infinity" };
  }

  /** @param {Point} point */
  async function tap(point) {
    const crowd = bots;
    const door = view.scene && (await doorAt(view.scene, point));
    if (!door || crowd !== bots) return;
    const reply = await call("MapService/EditMap", { map: await copy.make(), edits: [{ ...door.target, closed: !door.closed }] });
    if (copy.name) copy.revision = reply.revision;
    showText("door-news", `${door.closed ? "Opened" : "Shut"} ${door.name} in ${formatTime(reply.serverMs)}.`);
    await refresh();
  }

  /** @param {Scene} scene */
  function paintOver(scene) {
    if (bots.length === 0) return;
    const share = Math.min((performance.now() - tickedAt) / tickMs, 1);
    const spread = scene.cellsARow > 0 ? 0.6 : 8 / view.view.scale;
    const points = bots.flatMap(({ from, to, aside }) => {
      const [a, b] = [scene.pointOf(from), scene.pointOf(to)];
      return a && b ? [{ x: a.x + (b.x - a.x) * share + aside[0] * spread, y: a.y + (b.y - a.y) * share + aside[1] * spread, floor: (share < 0.5 ? a : b).floor }] : [];
    });
    view.paintDots(points, COLOURS.next, 3.5);
    view.repaint();
  }

  function stop() {
    clearTimeout(timer);
    copy.drop();
    [bots, arrivals] = [[], 0];
    showText("door-news", "");
  }

  byId("reset-doors").addEventListener("click", () => {
    copy.drop();
    showText("door-news", "");
    guarded(refresh);
  });
  return { update, stop, tap, paintOver };
}
