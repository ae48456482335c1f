// The viewer: bots that walk to random goals on one batch a tick, and doors to shut on them.
import { byId, showText } from "../dom.js";
import { call } from "../gateway.js";
import { GroundCrowd } from "./ground_crowd.js";
import { NodeCrowd } from "./node_crowd.js";
import { COLOURS } from "../plan_view.js";
import { formatNumber, formatTime, showFacts } from "./tool.js";

/** @import {PrivateCopy} from "./private_copy.js" */
/** @import {Point, Scene} from "../scene.js" */
/** @import {Stage, Tool} from "./tool.js" */
/** @typedef {{target: object, name: string, closed: boolean}} Door What an edit can shut. */
/**
 * @typedef {object} Crowd
 * @property {object[]} bots
 * @property {number} arrivals
 * @property {number} tickMs
 * @property {number} radius Of a body, in the scene.
 * @property {(scene: Scene) => void} follow The map has a new revision.
 * @property {() => Promise<{revision: string, serverMs: number}>} step Asks the server, and moves every bot.
 * @property {(share: number) => Point[]} points Where the bots are, this far through their step.
 * @property {(point: Point) => Promise<Door | null>} doorAt
 */

const BOT_COUNT = 200;

/**
 * @param {Stage} stage
 * @param {PrivateCopy} copy
 * @returns {Tool}
 */
export function crowdTool(stage, copy) {
  const { view, refresh, guarded, compiled } = stage;
  /** @type {Crowd | null} */
  let crowd = null;
  let [tickedAt, timer] = [0, 0];
  const avoid = byId("avoid", HTMLInputElement);

  /** @param {Crowd} own */
  async function tick(own) {
    try {
      const reply = await own.step();
      if (own !== crowd) return;
      tickedAt = performance.now();
      showFacts("crowd-facts", [["Bots", `${own.bots.length}`], ["Arrivals", formatNumber(own.arrivals)], ["One batch", formatTime(reply.serverMs)], ["Revision", reply.revision]]);
    } finally {
      if (own === crowd) timer = setTimeout(() => guarded(() => tick(own)), own.tickMs);
    }
  }

  async function update() {
    const { scene } = view;
    if (!scene || !compiled()) return;
    if (crowd) return crowd.follow(scene);
    const made = scene.ground ? new GroundCrowd(stage, scene, scene.ground, BOT_COUNT, avoid.checked) : new NodeCrowd(stage, scene, BOT_COUNT, avoid.checked);
    if (made.bots.length === 0) return;
    crowd = made;
    await tick(crowd);
  }

  /** @param {Point} point */
  async function tap(point) {
    const own = crowd;
    const door = await own?.doorAt(point);
    if (!door || own !== crowd) return;
    const reply = await call("MapService/EditMap", { map: await copy.make(), edits: [{ ...door.target, closed: !door.closed }] });
    if (copy.name) copy.revision = reply.revision;
    showText("door-news", `${door.closed ? "Opened" : "Shut"} ${door.name} in ${formatTime(reply.serverMs)}.`);
    await refresh();
  }

  function paintOver() {
    if (!crowd) return;
    const points = crowd.points(Math.min((performance.now() - tickedAt) / crowd.tickMs, 1));
    const radius = Math.max(crowd.radius * view.view.scale, 3.5);
    view.paintDots(points.filter((point) => view.isCovered(point)), COLOURS.later, 0.7 * radius);
    view.paintDots(points.filter((point) => !view.isCovered(point)), COLOURS.next, radius);
    view.repaint();
  }

  function stop() {
    clearTimeout(timer);
    copy.drop();
    crowd = null;
    showText("door-news", "");
  }

  avoid.addEventListener("change", () => {
    clearTimeout(timer);
    crowd = null;
    guarded(update);
  });
  byId("reset-doors").addEventListener("click", () => {
    copy.drop();
    showText("door-news", "");
    guarded(refresh);
  });
  return { update, stop, tap, paintOver };
}
