// A search's trace, played to any of its moments.

/** @import {Point, Scene} from "../../scene.js" */
/** @typedef {{nodeIds: string[], closes: boolean[], g: number[], h: number[], points: number[], truncated: boolean}} Trace */

/** The open and closed lists at one moment of a trace. */
export class Replay {
  /**
   * @param {Trace} trace
   * @param {Scene | null} scene
   */
  constructor(trace, scene) {
    this.trace = trace;
    this.entries = trace.nodeIds.map((_, i) => ({ ...(scene && trace.points.length > 0 ? scene.pointAt(trace.points, i) : { x: NaN, y: NaN, floor: 0 }), g: trace.g[i], h: trace.h[i] }));
    this.played = 0;
    this.expanded = 0;
    /** @type {Map<string, Point & {g: number, h: number}>} */
    this.open = new Map();
    this.closed = new Map(this.open);
    /** @type {(Point & {g: number, h: number}) | undefined} */
    this.current = undefined;
    this.length = trace.closes.filter(Boolean).length;
    this.playOpenings();
  }

  get done() {
    return this.played === this.entries.length;
  }

  playOpenings() {
    for (; !this.done && !this.trace.closes[this.played]; this.played++) {
      this.closed.delete(this.trace.nodeIds[this.played]);
      this.open.set(this.trace.nodeIds[this.played], this.entries[this.played]);
    }
  }

  /** Goes to the moment after so many expansions. A trace only runs forwards, so going back starts again. @param {number} expanded */
  seek(expanded) {
    if (expanded < this.expanded) {
      [this.played, this.expanded, this.current] = [0, 0, undefined];
      this.open.clear();
      this.closed.clear();
      this.playOpenings();
    }
    while (!this.done && this.expanded < expanded) this.step();
  }

  step() {
    if (this.done) return;
    this.current = this.entries[this.played];
    this.open.delete(this.trace.nodeIds[this.played]);
    this.closed.set(this.trace.nodeIds[this.played++], this.current);
    this.expanded++;
    this.playOpenings();
  }
}
