// The viewer's crowd on a surface: bots that Steer leads, and round obstacles to put in their way.
import { call } from "../../gateway.js";

/** @import {Crowd, Door} from "./crowd_tool.js" */
/** @import {Position} from "../../gateway.js" */
/** @import {Ground} from "../../ground.js" */
/** @import {Point, Scene} from "../../scene.js" */
/** @import {Stage} from "./tool.js" */
/** @typedef {{center: Position, radius: number}} Circle */

// As shares of the level's size.
const STRIDE = 1 / 120;
const OBSTACLE_RADIUS = 1 / 40;
// A body is no larger than this share of the room that each has, as measured across.
const RADIUS_OF_ROOM = 0.15;

/** @type {(position: Position) => number[]} */
const packed = ({ x, y, z }) => [x, y, z];

/** @implements {Crowd} */
export class GroundCrowd {
  tickMs = 100;
  arrivals = 0;

  /**
   * @param {Stage} stage
   * @param {Scene} scene
   * @param {Ground} ground
   * @param {number} count
   * @param {boolean} keepsApart
   */
  constructor(stage, scene, ground, count, keepsApart) {
    this.keepsApart = keepsApart;
    this.stage = stage;
    this.scene = scene;
    this.ground = ground;
    this.mainIsland = ground.faces.filter(({ island }) => island === 0);
    this.mainArea = this.mainIsland.reduce((sum, { area }) => sum + area, 0);
    this.radius = Math.min(stage.agentRadius() || Infinity, RADIUS_OF_ROOM * Math.sqrt(this.mainArea / count));
    const starts = Array.from({ length: this.mainIsland.length > 0 ? count : 0 }, () => this.anywhere());
    this.bots = starts.map((start) => ({ from: start, to: start, goal: this.anywhere(), nextId: "0", velocity: [0, 0, 0] }));
  }

  /** @param {Scene} scene */
  follow(scene) {
    this.scene = scene;
  }

  anywhere() {
    let left = Math.random() * this.mainArea;
    const { points } = this.mainIsland.find(({ area }) => (left -= area) <= 0) ?? this.mainIsland[0];
    const shares = points.map(() => Math.random() ** 3);
    const total = shares.reduce((sum, share) => sum + share);
    const corners = points.map((point) => packed(this.scene.unflatten(point)));
    return [0, 1, 2].map((axis) => corners.reduce((sum, corner, i) => sum + (corner[axis] * shares[i]) / total, 0));
  }

  async step() {
    const { bots } = this;
    const stride = this.keepsApart ? Math.min(STRIDE * this.ground.size, this.radius) : STRIDE * this.ground.size;
    // Time is counted in ticks.
    const bodies = this.keepsApart && { radii: [this.radius], maxSpeeds: [stride], velocities: bots.flatMap((bot) => bot.velocity), tickSeconds: 1 };
    const reply = await call("PathService/Steer", { ...this.stage.subject(), positions: bots.flatMap((bot) => bot.to), goalPositions: bots.flatMap((bot) => bot.goal), lastNextIds: bots.map((bot) => bot.nextId), arriveRadius: this.keepsApart ? this.radius : stride / 10, ...bodies });
    const leaps = new Set(reply.links.filter((/** @type {{leap: boolean}} */ link) => link.leap).map((/** @type {{item: number}} */ link) => link.item));
    bots.forEach((bot, i) => {
      /** @type {number[]} */
      const way = reply.points.slice(3 * i, 3 * i + 3).map((/** @type {number} */ value, /** @type {number} */ axis) => value - bot.to[axis]);
      const share = leaps.has(i) ? 1 : Math.min(stride / Math.hypot(...way), 1);
      bot.velocity = this.keepsApart && !leaps.has(i) ? reply.velocities.slice(3 * i, 3 * i + 3) : way.map((value) => share * value);
      [bot.from, bot.to, bot.nextId] = [bot.to, bot.to.map((value, axis) => value + bot.velocity[axis]), reply.nextIds[i]];
      if (reply.outcomes[i] === "OUTCOME_UNKNOWN_START") bot.from = bot.to = this.anywhere();
      if (reply.outcomes[i] === "OUTCOME_ARRIVED") this.arrivals++;
      if (reply.outcomes[i] !== "OUTCOME_FOUND") bot.goal = this.anywhere();
    });
    return reply;
  }

  /** @param {number} share */
  points(share) {
    return this.bots.map(({ from, to }) => this.scene.pointAt(from.map((value, axis) => value + share * (to[axis] - value)), 0));
  }

  /**
   * A round obstacle that is there already, or else a new one.
   * @param {Point} point
   * @returns {Promise<Door | null>}
   */
  async doorAt(point) {
    const spot = this.stage.view.groundAt(point);
    if (!spot) return null;
    const center = this.scene.unflatten(spot);
    const isHit = (/** @type {Circle} */ circle) => Math.hypot(circle.center.x - center.x, circle.center.y - center.y, circle.center.z - center.z) <= circle.radius;
    const hit = (await this.obstacles()).find(({ circle }) => circle && isHit(circle));
    const name = hit?.name ?? `the ground at ${packed(center).map((value) => Number(value.toPrecision(6))).join(", ")}`;
    const area = hit ? { name } : { name, circle: { center, radius: OBSTACLE_RADIUS * this.ground.size } };
    return { target: { area }, name, isClosed: async () => (await this.obstacles()).some((obstacle) => obstacle.name === name) };
  }

  async obstacles() {
    const { map, minRevision } = this.stage.subject();
    /** @type {{edits: {closed?: boolean, area?: {name: string, circle?: Circle}}[]}} */
    const { edits } = await call("MapService/ListEdits", { map, minRevision });
    return edits.flatMap(({ closed, area }) => (closed && area ? [area] : []));
  }
}
