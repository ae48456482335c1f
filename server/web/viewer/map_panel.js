// A map's size, layers and compile progress.
import { formatNumber, showFacts } from "./display.js";
import { byId, make } from "../dom.js";

/** @import {MapDetails} from "./map_details.js" */

/** @param {string} value Such as "LAYER_KIND_TABLE". */
const lastWord = (value) => value.slice(value.lastIndexOf("_") + 1).toLowerCase();

/**
 * @param {MapDetails | null} map
 * @param {MapDetails | null} live The real map, if `map` is the page's copy of it.
 */
export function showState(map, live = map) {
  byId("map-state").hidden = !map;
  if (!map || !live) return;
  const { surface } = map;
  const layer = lastWord(map.progress?.layer ?? "_unspecified");
  const fraction = map.progress?.fraction ?? 0;
  byId("compiling").hidden = !map.compiling;
  byId("compiling-text").textContent = layer === "unspecified" ? "Compiling" : `Compiling the ${layer}: ${Math.floor(100 * fraction)}%`;
  byId("compiling-bar", HTMLProgressElement).value = fraction;
  showFacts("map-facts", [
    ["Size", surface ? `${formatNumber(surface.polygonCount)} polygons, ${formatNumber(surface.cornerCount)} corners` : `${formatNumber(map.nodeCount)} nodes, ${formatNumber(map.edgeCount)} edges`],
    ["Revision", live.revision === "0" ? "none serves yet" : `${live.revision}${map === live ? "" : ", with your changes"}`],
    ["Memory", `${formatNumber(Number(live.memoryBytes) / 2 ** 20)} MiB`],
    ...(live.error ? [["Failed", live.error]] : []),
  ]);
  byId("layers").replaceChildren(...map.layers.map(({ kind, state, reason }) => Object.assign(make("span", lastWord(state), lastWord(kind)), { title: reason || lastWord(state) })));
}
