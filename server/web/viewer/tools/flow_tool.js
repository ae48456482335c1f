// The viewer: each node's next hop towards one goal. It asks only for as many as the screen can show.
import { formatNumber, formatTime, showFacts } from "../display.js";
import { call } from "../../gateway.js";
import { placeIn } from "../places.js";
import { COLOURS } from "../../plan_view.js";
import { Latest } from "../turns.js";

/** @import {Line, Scene} from "../../scene.js" */
/** @import {Stage, Tool} from "./tool.js" */

const PIXELS_APART = 16;
const SETTLE_MS = 120;

/**
 * @param {Stage} stage
 * @returns {Tool}
 */
export function flowTool({ view, subject, guarded, compiled }) {
  const latest = new Latest();
  /** @type {Line[]} */
  let hops = [];
  let askedFor = "";
  let timer = 0;

  /** @param {Scene} scene */
  function idsInSight(scene) {
    const apart = PIXELS_APART / view.view.scale;
    const nodes = scene.nodes.filter((node) => view.shows(node) && view.inSight(node));
    const ids = [...new Map(nodes.map(({ x, y, id }) => [`${Math.floor(x / apart)} ${Math.floor(y / apart)}`, id])).values()];
    if (scene.cellsARow === 0) return ids;
    const [low, high, stride] = [view.underPixel(0, 0), view.underPixel(view.canvas.clientWidth, view.canvas.clientHeight), Math.ceil(apart)];
    for (let y = Math.floor(low.y / stride) * stride; y <= high.y; y += stride) {
      for (let x = Math.floor(low.x / stride) * stride; x <= high.x; x += stride) ids.push(scene.cellAt(x, y) ?? "");
    }
    return [...new Set(ids)].filter(Boolean);
  }

  const viewKey = () => JSON.stringify([view.view, view.floor, view.heights]);

  function stop() {
    latest.cancel();
    clearTimeout(timer);
    hops = [];
    showFacts("flow-facts", []);
  }

  async function update() {
    const { scene } = view;
    const place = placeIn("goal");
    askedFor = viewKey();
    if (!scene || !place || !compiled()) return stop();
    const starts = idsInSight(scene);
    const ask = async () => {
      const { node } = await call("PathService/GetNode", { ...subject(), node: place });
      return call("PathService/BatchNextHop", { ...subject(), starts, goals: starts.map(() => node.id) });
    };
    const reply = await latest.of(ask()).finally(stop);
    hops = starts.flatMap((id, i) => {
      const [from, to] = [scene.pointOf(id), scene.pointOf(reply.nextIds[i])];
      return from && to && reply.outcomes[i] === "OUTCOME_FOUND" ? [/** @type {Line} */ ([from, to])] : [];
    });
    showFacts("flow-facts", [["Next hops", formatNumber(hops.length)], ["Server time", formatTime(reply.serverMs)]]);
  }

  /** @param {Scene} scene */
  function paintOver(scene) {
    if (viewKey() !== askedFor) {
      clearTimeout(timer);
      timer = setTimeout(() => guarded(update), SETTLE_MS);
    }
    const { scale } = view.view;
    const strokes = hops.flatMap(([from, to]) => {
      const length = Math.hypot(to.x - from.x, to.y - from.y);
      const reach = scene.cellsARow > 0 ? Math.max(0.7, 11 / scale) : Math.min(0.6 * length, 40 / scale);
      const [dx, dy] = [(to.x - from.x) / length, (to.y - from.y) / length];
      const back = scene.cellsARow > 0 ? reach / 2 : 0;
      /** @type {(along: number, aside: number) => typeof from} */
      const at = (along, aside) => ({ x: from.x + dx * (along - back) - dy * aside, y: from.y + dy * (along - back) + dx * aside, floor: from.floor });
      const barb = Math.min(reach / 3, 6 / scale);
      return [at(0, 0), at(reach - barb, 0.7 * barb), at(reach - barb, -0.7 * barb)].map((end) => /** @type {Line} */ ([end, at(reach, 0)]));
    });
    view.paintLines(strokes, COLOURS.next, 1.5);
  }

  return { update, stop, paintOver };
}
