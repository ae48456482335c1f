// The viewer: replays a live search, one expansion at a time.
import { formatNumber, formatTime, showFacts } from "../display.js";
import { byId } from "../../dom.js";
import { call } from "../../gateway.js";
import { placeIn } from "../places.js";
import { COLOURS } from "../../plan_view.js";
import { Replay } from "./replay.js";
import { Latest } from "../turns.js";

/** @import {Position} from "../../gateway.js" */
/** @import {Trace} from "./replay.js" */
/** @import {Scene} from "../../scene.js" */
/** @import {Stage, Tool} from "./tool.js" */
/** @typedef {{outcome: string, cost: number, expanded: string, guaranteedOptimal: boolean, positions: Position[], trace: Trace}} Reply */

const MOST_ENTRIES = 60000;
const OPEN_COLOUR = "#3ec28f";
const CLOSED_COLOUR = "#8db4f2";
const LEAST_PIXELS_FOR_NUMBERS = 44;

/**
 * @param {Stage} stage
 * @returns {Tool}
 */
export function searchTool({ view, subject, guarded, compiled: isCompiled }) {
  const latest = new Latest();
  const [algorithm, heuristic] = [byId("algorithm", HTMLSelectElement), byId("heuristic", HTMLSelectElement)];
  /** @type {{reply: Reply, replay: Replay, facts: string[][], question: string} | null} */
  let run = null;
  let frame = 0;
  const moment = byId("moment", HTMLInputElement);

  function show() {
    byId("play").textContent = frame ? "Pause" : run?.replay.done ? "Replay" : "Play";
    byId("play", HTMLButtonElement).disabled = !run;
    for (const id of ["step", "finish"]) byId(id, HTMLButtonElement).disabled = !run || run.replay.done;
    for (const id of ["rewind", "back"]) byId(id, HTMLButtonElement).disabled = !run?.replay.expanded;
    Object.assign(moment, { disabled: !run, max: run?.replay.length ?? 0, value: run?.replay.expanded ?? 0 });
    view.repaint();
    if (!run) return showFacts("search-facts", []);
    const { expanded, open, current, trace } = run.replay;
    showFacts("search-facts", [
      ["Expanded", `${formatNumber(expanded)} of ${formatNumber(run.reply.expanded)}`],
      ["Open list", formatNumber(open.size)],
      ["g + h", current ? `${formatNumber(current.g)} + ${formatNumber(current.h)}` : "–"],
      ...run.facts,
      ...(trace.truncated ? [["Replay", `first ${formatNumber(MOST_ENTRIES)} events`]] : []),
    ]);
  }

  function pause() {
    cancelAnimationFrame(frame);
    frame = 0;
    show();
  }

  function play() {
    let [last, owed] = [performance.now(), 0];
    const advance = () => {
      const now = performance.now();
      // The slider is the logarithm of the expansions a second.
      owed += (10 ** byId("speed", HTMLInputElement).valueAsNumber * Math.min(now - last, 100)) / 1000;
      last = now;
      for (; owed >= 1; owed--) run?.replay.step();
      frame = run && !run.replay.done ? requestAnimationFrame(advance) : 0;
      show();
    };
    advance();
  }

  /** @param {(expanded: number) => number} target */
  function seek(target) {
    run?.replay.seek(target(run.replay.expanded));
    pause();
  }

  function stop() {
    latest.cancel();
    run = null;
    pause();
  }

  async function update() {
    heuristic.disabled = !/A_STAR|BEST_FIRST/.test(algorithm.value);
    const ends = { ...subject(), start: placeIn("start"), goal: placeIn("goal") };
    const request = { ...ends, algorithm: algorithm.value, heuristic: heuristic.disabled ? 0 : heuristic.value, maxTraceEntries: MOST_ENTRIES, includePositions: true };
    // One after the other, so that neither slows the other down.
    const both = async () => [await call("PathService/Search", request), isCompiled() && (await call("PathService/FullPath", ends))];
    const question = JSON.stringify([ends.start, ends.goal]);
    const before = run?.question === question ? run.replay : null;
    const wasPlaying = before && frame;
    const [reply, compiled] = await latest.of(ends.start && ends.goal ? both() : []).finally(stop);
    if (!reply) return;
    if (reply.detail) throw new Error(reply.detail);
    const cost = (/** @type {Reply} */ { outcome, cost }) => (outcome === "OUTCOME_UNREACHABLE" ? "unreachable" : `cost ${formatNumber(cost)}`);
    const facts = [
      ["This search", `${cost(reply)}, ${formatTime(reply.serverMs)}`],
      ["Optimal", reply.guaranteedOptimal ? "guaranteed" : "not guaranteed"],
      ["Compiled", compiled ? `${cost(compiled)}, ${formatTime(compiled.serverMs)}` : "not ready yet"],
    ];
    run = { reply, replay: new Replay(reply.trace, view.scene), facts, question };
    // A search between new ends waits at its start. Any other keeps its moment, to show what has changed.
    if (before) run.replay.seek(before.done ? Infinity : before.expanded);
    (wasPlaying ? play : show)();
  }

  /** @param {Scene} scene */
  function paintUnder(scene) {
    if (!run) return;
    const { open, closed, current } = run.replay;
    const square = scene.cellsARow > 0;
    const radius = square ? Math.max(view.view.scale / 2 - (view.view.scale > 8 ? 0.5 : -0.2), 0.6) : closed.size > 400 ? 5 : 10;
    // Terrain shows through.
    view.pen.globalAlpha = 0.55;
    view.paintDots([...closed.values()], CLOSED_COLOUR, radius, square || undefined);
    view.pen.globalAlpha = 1;
    view.paintDots([...open.values()], OPEN_COLOUR, radius, square || undefined);
    if (current && !run.replay.done) view.paintDots([current], COLOURS.ink, Math.max(radius, 4), square);
    if (!square || view.view.scale < LEAST_PIXELS_FOR_NUMBERS) return;
    view.pen.font = "11px system-ui, sans-serif";
    for (const entry of [...open.values(), ...closed.values()].filter((point) => view.inSight(point))) {
      const [x, y] = view.onScreen(entry);
      view.pen.fillStyle = entry === current && !run.replay.done ? COLOURS.paper : COLOURS.ink;
      view.pen.fillText(`g ${entry.g.toFixed(1)}`, x, y - 7);
      view.pen.fillText(`h ${entry.h.toFixed(1)}`, x, y + 7);
    }
  }

  for (const choice of [algorithm, heuristic]) choice.addEventListener("change", () => guarded(update));
  byId("play").addEventListener("click", () => {
    if (run?.replay.done) run.replay.seek(0);
    (frame ? pause : play)();
  });
  byId("rewind").addEventListener("click", () => seek(() => 0));
  byId("back").addEventListener("click", () => seek((now) => now - 1));
  byId("step").addEventListener("click", () => seek((now) => now + 1));
  byId("finish").addEventListener("click", () => seek(() => Infinity));
  moment.addEventListener("input", () => seek(() => moment.valueAsNumber));
  return {
    update,
    stop,
    paintUnder,
    paintOver: (scene) => run?.replay.done && view.paintRoute(run.reply.positions.map((position) => scene.flatten(position))),
  };
}
