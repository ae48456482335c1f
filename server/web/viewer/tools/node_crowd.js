// The viewer's crowd on a grid or a graph: bots that hop from node to node, and doors among those.
import { call } from "../../gateway.js";
import { positionText } from "../places.js";

/** @import {Crowd, Door} from "./crowd_tool.js" */
/** @import {Place} from "../../gateway.js" */
/** @import {Point, Scene} from "../../scene.js" */
/** @import {Stage} from "./tool.js" */

const TICK_MS = { cells: 140, nodes: 450 };
const NODE_REACH_PIXELS = 12;
const NODES_A_BOT = 8;

/** The ids of the largest net. @param {Scene} scene */
function mainNet(scene) {
  const ids = scene.nodes.filter((node) => node.net === 0).map((node) => node.id);
  scene.drawing.gridNetRows.forEach((row, y) => {
    for (let x = row.indexOf("a"); x >= 0; x = row.indexOf("a", x + 1)) ids.push(`${y * row.length + x}`);
  });
  return ids;
}

/** @implements {Crowd} */
export class NodeCrowd {
  /**
   * @param {Stage} stage
   * @param {Scene} scene
   * @param {number} count
   * @param {boolean} keepsApart
   */
  constructor(stage, scene, count, keepsApart) {
    this.keepsApart = keepsApart;
    this.radius = keepsApart && scene.cellsARow > 0 ? 0.35 : 0;
    this.stage = stage;
    this.scene = scene;
    this.ids = mainNet(scene);
    this.tickMs = scene.cellsARow > 0 ? TICK_MS.cells : TICK_MS.nodes;
    this.arrivals = 0;
    const room = keepsApart ? Math.ceil(this.ids.length / NODES_A_BOT) : this.ids.length * count;
    const starts = Array.from({ length: Math.min(count, room) }, () => this.anywhere());
    // Bots that may share a node are drawn a little off it.
    this.bots = starts.map((id) => ({ from: id, to: id, goal: this.anywhere(), priority: 0, aside: [0, 0].map(() => (keepsApart ? 0 : Math.random() - 0.5)) }));
  }

  /** @param {Scene} scene */
  follow(scene) {
    this.scene = scene;
    const ids = mainNet(scene);
    if (ids.length > 0) this.ids = ids;
  }

  anywhere() {
    return this.ids[Math.floor(Math.random() * this.ids.length)];
  }

  async step() {
    const { bots } = this;
    const [request, nodes] = [{ ...this.stage.subject(), goals: bots.map((bot) => bot.goal) }, bots.map((bot) => bot.to)];
    const reply = await (this.keepsApart ? call("PathService/PlanMoves", { ...request, nodes, priorities: bots.map((bot) => bot.priority) }) : call("PathService/BatchNextHop", { ...request, starts: nodes }));
    bots.forEach((bot, i) => {
      [bot.from, bot.to] = [bot.to, reply.outcomes[i] === "OUTCOME_UNKNOWN_START" ? this.anywhere() : reply.nextIds[i]];
      bot.priority = reply.priorities?.[i] ?? 0;
      if (bot.from === bot.goal) this.arrivals++;
      if (bot.from === bot.goal || reply.outcomes[i] !== "OUTCOME_FOUND") bot.goal = this.anywhere();
    });
    return reply;
  }

  /** @param {number} share */
  points(share) {
    const spread = this.scene.cellsARow > 0 ? 0.6 : 8 / this.stage.view.view.scale;
    return this.bots.flatMap(({ from, to, aside }) => {
      const [a, b] = [this.scene.pointOf(from), this.scene.pointOf(to)];
      return a && b ? [{ ...(share < 0.5 ? a : b), x: a.x + (b.x - a.x) * share + aside[0] * spread, y: a.y + (b.y - a.y) * share + aside[1] * spread }] : [];
    });
  }

  /** @type {(node: Place, profile?: string) => Promise<any>} */
  getNode(node, profile = "") {
    return call("PathService/GetNode", { ...this.stage.subject(), profile, node });
  }

  /**
   * @param {Point} point
   * @returns {Promise<Door | null>}
   */
  async doorAt(point) {
    const id = this.stage.view.nodeNear(point, NODE_REACH_PIXELS)?.id ?? this.scene.cellAt(point.x, point.y);
    if (!id) return this.scene.cellsARow > 0 ? null : this.edgeAt(point);
    const { node } = await this.getNode({ id });
    const isCell = !this.scene.nodesById.has(id);
    // A name, or a cell's position, still means the same door on a map whose ids have changed.
    const place = node.name ? { name: node.name } : isCell ? { position: node.position } : { id };
    const name = node.name || (isCell ? `the cell at ${positionText(this.scene, node.position)}` : `node ${id}`);
    return { target: { node: place }, name, isClosed: async (profile) => (await this.getNode(place, profile)).closed };
  }

  /**
   * @param {Point} point
   * @returns {Promise<Door | null>}
   */
  async edgeAt(point) {
    const { scene } = this;
    const { view, subject } = this.stage;
    const near = view.nodeNear(point, Infinity);
    if (!near) return null;
    // The click has no height, so it takes that of the nearest node.
    const position = scene.unflatten({ ...point, height: near.height });
    const [match] = (await call("PathService/ClosestEdge", { ...subject(), profile: "", position, includeClosed: true })).matches;
    const hit = match && scene.flatten(match.point);
    if (!hit || Math.hypot(hit.x - point.x, hit.y - point.y) * view.view.scale > NODE_REACH_PIXELS) return null;
    const { source, target, name } = match.edge;
    const ends = [source, target].map((id) => scene.nodesById.get(id)?.name || id).sort().join(" and ");
    const isClosed = async (/** @type {string} */ profile) => {
      /** @type {{edges: {target: string, cost: number | string}[]}} */
      const { edges } = await this.getNode({ id: source }, profile);
      return edges.every((edge) => edge.target !== target || edge.cost === "Infinity");
    };
    return { target: { edge: { source, target } }, name: `${name || "the edge"} between ${ends}`, isClosed };
  }
}
