// The floor plan with the route on it, and the buttons that choose a floor.
import { byId, makeButton } from "../dom.js";
import { FloorView } from "../floor_view.js";
import { call } from "../gateway.js";
import { Scene } from "../scene.js";
import { loadLarge, saveLarge } from "./large_store.js";
import { stopsBehind } from "./trip/trip_state.js";

/** @import {Drawing} from "../gateway.js" */
/** @import {State} from "./trip/trip_state.js" */
/** @typedef {{map: string, profile: string, revision: string}} Source What a drawing is of. */

const MAX_MARKED = 20;
// More would not fit a handheld, so they become a drop-down.
const MAX_FLOOR_BUTTONS = 3;

export class FloorPanel {
  view = new FloorView(byId("canvas", HTMLCanvasElement));
  /** @type {{source: Source, scene: Scene} | null} */
  drawn = null;
  /** @type {State | null} */
  state = null;
  /** @type {number | null} Null while the floor follows the route. */
  chosenFloor = null;

  /** Takes the drawing that was last fetched, for a page that opens without a connection. */
  async restore() {
    /** @type {{source: Source, drawing: Drawing} | undefined} */
    const kept = await loadLarge("drawing");
    // Without its revision, so that the server is asked all the same.
    if (kept) this.drawn ??= { source: { ...kept.source, revision: "" }, scene: new Scene(kept.drawing) };
  }

  /**
   * @param {Source} source
   * @returns {Promise<boolean>} Whether there is a new drawing to show.
   */
  async fetch(source) {
    if (JSON.stringify(source) === JSON.stringify(this.drawn?.source)) return false;
    const drawing = await call("PathService/GetDrawing", { map: source.map, profile: source.profile });
    saveLarge("drawing", { source, drawing });
    if (source.map !== this.drawn?.source.map) this.view.fit(false);
    this.drawn = { source, scene: new Scene(drawing) };
    return true;
  }

  /** Null if the drawing is of another map than the trip's. */
  get scene() {
    return this.drawn && (!this.state || this.state.terms.map === this.drawn.source.map) ? this.drawn.scene : null;
  }

  /** The floor of the next stop, if that is known. */
  nextFloor() {
    const position = this.state?.route[0]?.position;
    return position ? this.scene?.flatten(position).floor : undefined;
  }

  /** Empty if the map has but one floor. */
  nextFloorName() {
    const floors = this.scene?.floors ?? [];
    return floors.length > 1 ? (floors[this.nextFloor() ?? -1]?.name ?? "") : "";
  }

  /** @param {State | null} state */
  show(state) {
    this.state = state;
    const { scene } = this;
    const firstNumber = state ? stopsBehind(state) + 1 : 0;
    const stretches = (state?.route ?? []).map(({ picks, leg, position }, index) => ({
      positions: leg?.positions ?? (position ? [position] : []),
      mark: picks.length > 0 && index < MAX_MARKED ? `${firstNumber + index}` : "",
    }));
    const names = scene?.floors.map(({ name }) => name) ?? [];
    const floor = Math.max(Math.min(this.chosenFloor ?? this.nextFloor() ?? this.view.floor, names.length - 1), 0);
    this.view.show(scene, floor, stretches);
    byId("floors").replaceChildren(...(names.length > 1 ? this.makeChooser(names, floor) : []));
  }

  /** @type {(names: string[], shown: number) => HTMLElement[]} */
  makeChooser(names, shown) {
    const choose = (/** @type {number} */ floor) => {
      this.chosenFloor = floor;
      this.show(this.state);
    };
    if (names.length > MAX_FLOOR_BUTTONS) {
      const select = document.createElement("select");
      select.setAttribute("aria-label", "Floor");
      select.append(...names.map((name, floor) => new Option(name, name, false, floor === shown)));
      select.addEventListener("change", () => choose(select.selectedIndex));
      return [select];
    }
    return names.map((name, floor) => {
      const button = makeButton(name, () => choose(floor));
      button.setAttribute("aria-pressed", `${floor === shown}`);
      return button;
    });
  }
}
