// The viewer: bots that walk to random goals on one batch a tick, and doors to shut on them.
import { formatError, formatNumber, formatTime, showFacts } from "../display.js";
import { byId, showText } from "../../dom.js";
import { GroundCrowd } from "./ground_crowd.js";
import { NodeCrowd } from "./node_crowd.js";
import { COLOURS } from "../../plan_view.js";

/** @import {PrivateCopy} from "../changes/private_copy.js" */
/** @import {Point, Scene} from "../../scene.js" */
/** @import {Stage, Tool} from "./tool.js" */
/** @typedef {{target: object, name: string, isClosed: (profile: string) => Promise<boolean>}} Door What an edit can shut. */
/**
 * @typedef {object} Crowd
 * @property {object[]} bots
 * @property {number} arrivals
 * @property {number} tickMs
 * @property {number} radius Of a body, in the scene.
 * @property {(scene: Scene) => void} follow The map has a new revision.
 * @property {() => Promise<{serverMs: number}>} step Asks the server, and moves every bot.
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
  let taps = Promise.resolve();
  const { doors } = copy;
  const avoid = byId("avoid", HTMLInputElement);

  /** @param {Crowd} own */
  async function tick(own) {
    try {
      const reply = await own.step();
      if (own !== crowd) return;
      tickedAt = performance.now();
      showFacts("crowd-facts", [["Bots", `${own.bots.length}`], ["Arrivals", formatNumber(own.arrivals)], ["One batch", formatTime(reply.serverMs)]]);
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

  /** Has the copy made with the doors as they now are, and draws it. */
  async function applyDoors() {
    await refresh();
    await copy.retry();
    const { failure } = copy;
    await refresh();
    if (failure) throw failure;
  }

  /**
   * @param {Door} door
   * @returns {Promise<string>} What came of it, as the server then sees the door.
   */
  async function toggle({ target, name, isClosed }) {
    const { profile } = stage.subject();
    const isBarred = async () => profile !== "" && (await isClosed(profile));
    const wasClosed = await isClosed("");
    if (!wasClosed && (await isBarred())) return `Nothing changed: ${name} is open, but not to the profile "${profile}".`;
    const edit = { target, name, closed: !wasClosed };
    doors.toggle(edit);
    try {
      await applyDoors();
    } catch (error) {
      doors.forget([edit]);
      throw error;
    }
    if ((await isClosed("")) === wasClosed) {
      doors.forget([edit]);
      await applyDoors();
      return `Nothing changed: ${name} ${wasClosed ? "is closed by the map itself, by an area, or at one of its ends" : "cannot be shut"}.`;
    }
    if (!wasClosed) return `Shut ${name}.`;
    return `Opened ${name}${(await isBarred()) ? `, but not to the profile "${profile}"` : ""}.`;
  }

  /** Clicks take turns, so that each sees what the last one did. @param {Point} point */
  function tap(point) {
    const own = crowd;
    taps = taps.then(async () => {
      try {
        const door = own === crowd && (await own?.doorAt(point));
        if (door && own === crowd) showText("door-news", await toggle(door));
      } catch (error) {
        showText("door-news", `Nothing changed: ${formatError(error)}`);
      }
    });
    return taps;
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
    crowd = null;
    showFacts("crowd-facts", []);
    showText("door-news", "");
  }

  avoid.addEventListener("change", () => {
    clearTimeout(timer);
    crowd = null;
    guarded(update);
  });
  byId("reset-doors").addEventListener("click", () => {
    doors.clear();
    showText("door-news", "");
    refresh();
  });
  return { update, stop, tap, paintOver };
}
