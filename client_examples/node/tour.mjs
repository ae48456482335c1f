// Plans a pick tour through the JSON gateway. It needs Node.js 18 or later, and no packages.
//
//   node tour.mjs [--server http://127.0.0.1:7071] [--map demo-warehouse] [BIN...]
//
// SIGNPOST_TOKEN gives a token. For https with a private authority, set NODE_EXTRA_CA_CERTS.
import { parseArgs } from "node:util";

const token = process.env.SIGNPOST_TOKEN;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    server: { type: "string", default: "http://127.0.0.1:7071" },
    map: { type: "string", default: "demo-warehouse" },
  },
});

/**
 * @param {string} method Such as "PathService/PlanTour".
 * @param {object} request
 */
async function call(method, request) {
  const response = await fetch(`${values.server}/signpost.v1.${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "Connect-Timeout-Ms": "2000", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(request),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(`${reply.code}: ${reply.message}`);
  return reply;
}

/** @param {string[]} bins */
async function printTour(bins) {
  const { map } = await call("MapService/GetMap", { map: values.map });
  if (map.depots.length === 0) throw new Error(`${map.name} has no depot to start from`);
  const tour = await call("PathService/PlanTour", {
    map: map.name,
    start: { name: map.depots[0] },
    stops: bins.map((name) => ({ place: { name } })),
    roundTrip: true,
    allowPartial: true,
  });
  // "No tour" is an answer, not an HTTP error.
  if (tour.legs.length === 0) throw new Error(tour.detail);
  for (const problem of tour.problems) console.log(`Skipped ${problem.detail}`);
  for (const [step, stop] of tour.order.entries()) {
    console.log(`${step + 1}. ${bins[stop]}, after ${tour.legs[step].cost.toFixed(1)}`);
  }
  console.log(`Back at ${map.depots[0]} after ${tour.cost.toFixed(1)} in all.`);
  if (tour.saving > 0) console.log(`That is ${tour.saving.toFixed(1)} less than as listed.`);
}

try {
  await printTour(positionals.length > 0 ? positionals : ["F-17-02", "A-04-01", "H-08-03", "C-19-04"]);
} catch (error) {
  console.error(`tour.mjs: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
