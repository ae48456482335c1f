// The viewer: the server's own p50 and p99 for a map's queries, from its Prometheus histogram.
import { formatTime } from "./display.js";
import { byId } from "../dom.js";
import { ask } from "../gateway.js";

const WINDOW_MS = 30000;
const BUCKET = /^signpost_request_duration_seconds_bucket\{map="([^"]*)",method="(\w+)",le="([^"]+)"\} (\S+)$/gm;
// These manage or draw maps, and are not what agents wait for.
const NOT_QUERIES = /Map|Edits|Drawing/;

/**
 * As Prometheus's histogram_quantile does it.
 * @param {[number, number][]} buckets Upper bounds, ascending, with cumulative counts.
 * @param {number} share
 */
function quantile(buckets, share) {
  const rank = share * buckets[buckets.length - 1][1];
  const i = buckets.findIndex(([, count]) => count >= rank);
  const [[low, below], [high, within]] = [buckets[i - 1] ?? [0, 0], buckets[i]];
  return high === Infinity ? low : low + ((high - low) * (rank - below)) / (within - below);
}

/** @type {{map: string, at: number, counts: Map<number, number>}[]} */
let scrapes = [];

/** @param {string} map The name that its metrics go under. */
export async function showLatency(map) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const [, name, method, bound, count] of (await ask("metrics")).text.matchAll(BUCKET)) {
    const seconds = bound === "+Inf" ? Infinity : Number(bound);
    if (name === map && !NOT_QUERIES.test(method)) counts.set(seconds, (counts.get(seconds) ?? 0) + Number(count));
  }
  const at = performance.now();
  scrapes = [...scrapes.filter((scrape) => scrape.map === map && scrape.at > at - WINDOW_MS), { map, at, counts }];
  /** @type {[number, number][]} */
  const buckets = [...counts].map(([bound, count]) => [bound, count - (scrapes[0].counts.get(bound) ?? 0)]);
  const any = buckets.some(([, count]) => count > 0) && buckets.every(([, count]) => count >= 0);
  byId("p50").textContent = any ? formatTime(1000 * quantile(buckets, 0.5)) : "–";
  byId("p99").textContent = any ? formatTime(1000 * quantile(buckets, 0.99)) : "–";
}
