// The form in which a picker chooses a map and enters a list.
import { byId, make, makeButton, showText } from "../dom.js";
import { call } from "../gateway.js";
import { readPickList } from "./pick_list.js";
import { Trip } from "./trip.js";

/** @import {MapState, Problem} from "../gateway.js" */
/** @import {Pick} from "./pick_list.js" */

const STORAGE_KEY = "signpost.picker.form.1";
const BACK_TO_START = "start:";

export class SetupForm {
  /**
   * @param {(trip: Trip) => void} onTrip
   * @param {() => void} onMapChosen
   */
  constructor(onTrip, onMapChosen) {
    this.onTrip = onTrip;
    /** @type {MapState[]} */
    this.maps = [];
    this.fields = {
      map: byId("map", HTMLSelectElement),
      profile: byId("profile", HTMLSelectElement),
      start: byId("start", HTMLInputElement),
      end: byId("end", HTMLSelectElement),
      list: byId("list", HTMLTextAreaElement),
    };
    /** @type {Record<string, string>} What was last entered, unless the page's address says. */
    this.wanted = { ...readStored(), ...Object.fromEntries(new URLSearchParams(location.search)) };
    this.fields.list.value = this.wanted.list ?? "";

    const form = byId("setup");
    form.addEventListener("input", (event) => {
      const { id, value } = /** @type {HTMLInputElement} */ (event.target);
      this.remember(id, value);
      this.showProblems([], []);
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.plan(false);
    });
    byId("plan-anyway").addEventListener("click", () => this.plan(true));
    this.fields.map.addEventListener("change", () => {
      this.remember("start", "");
      this.remember("profile", "");
      this.offerChoices();
      onMapChosen();
    });
    this.fields.profile.addEventListener("change", onMapChosen);
    // Some scanners end a code with Tab instead of Enter.
    this.fields.list.addEventListener("keydown", (event) => {
      const { list } = this.fields;
      if (event.key !== "Tab" || event.shiftKey || !/[^\n]$/.test(list.value)) return;
      event.preventDefault();
      this.setList(`${list.value}\n`);
    });
  }

  async loadMaps() {
    /** @type {MapState[]} */
    const maps = [];
    let pageToken = "";
    do {
      const page = await call("MapService/ListMaps", { pageToken });
      maps.push(...page.maps);
      pageToken = page.nextPageToken;
    } while (pageToken);
    this.maps = maps.sort((a, b) => Math.sign(b.depots.length) - Math.sign(a.depots.length));
    this.offer("map", this.maps.map(({ name }) => [name, name]));
    this.offerChoices();
    const missing = this.wanted.map && !maps.some(({ name }) => name === this.wanted.map);
    if (missing) this.fields.map.value = "";
    showText("setup-error", missing ? `The server has no map "${this.wanted.map}". Choose another.` : "");
    if (maps.length === 0) showText("setup-error", "The server has no maps yet.");
  }

  offerChoices() {
    const { depots = [], profiles = [] } = this.maps.find(({ name }) => name === this.fields.map.value) ?? {};
    this.offer("profile", [["Anyone", ""], ...profiles.map(({ name }) => [name, name])]);
    const { profile = "" } = this.wanted;
    // Falling back on "Anyone" could send a forklift into a narrow aisle.
    if (profile && !profiles.some(({ name }) => name === profile)) this.fields.profile.append(new Option(`${profile} (unknown)`, profile, false, true));
    this.offer("end", [["Back at the start", BACK_TO_START], ["At the last bin", ""], ...depots.map((name) => [name, name])]);
    byId("depots").replaceChildren(...depots.map((name) => new Option(name)));
    this.fields.start.value = this.wanted.start || (depots[0] ?? "");
  }

  /**
   * @param {"map" | "profile" | "end"} id
   * @param {string[][]} options The text and the value of each.
   */
  offer(id, options) {
    this.fields[id].replaceChildren(...options.map(([text, value]) => new Option(text, value, false, value === this.wanted[id])));
  }

  /**
   * @param {string} id
   * @param {string} value
   */
  remember(id, value) {
    this.wanted[id] = value;
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(this.wanted));
    } catch {
      // The form then starts empty after a reload.
    }
  }

  /** @param {string} text */
  setList(text) {
    this.fields.list.value = text;
    this.remember("list", text);
  }

  /** @param {boolean} despiteProblems */
  async plan(despiteProblems) {
    const { map, profile, end, list } = this.fields;
    const start = this.fields.start.value.trim();
    const button = byId("plan", HTMLButtonElement);
    button.disabled = true;
    try {
      const { picks, remarks } = await readPickList(list.value);
      const terms = { map: map.value, profile: profile.value, start, end: end.value === BACK_TO_START ? start : end.value };
      const { trip, problems } = await Trip.plan(terms, picks);
      this.showProblems(despiteProblems ? [] : problems, picks);
      if (problems.length > 0 && !despiteProblems) return;
      this.setList("");
      trip.state.notice ||= remarks;
      this.onTrip(trip);
    } catch (error) {
      showText("setup-error", error instanceof Error ? error.message : `${error}`);
    } finally {
      button.disabled = false;
    }
  }

  /**
   * @param {Problem[]} problems
   * @param {Pick[]} picks
   */
  showProblems(problems, picks) {
    showText("setup-error", "");
    byId("plan-anyway").hidden = problems.length === 0;
    const rows = problems.map(({ index, outcome, suggestion }) => {
      const { bin } = picks[index];
      const row = make("li", "", make("span", "", `${bin} ${outcome === "OUTCOME_UNKNOWN_GOAL" ? "is not on the map" : "cannot be reached"}`));
      if (suggestion) row.append(makeButton(`Use ${suggestion}`, () => this.correct(bin, suggestion)));
      return row;
    });
    byId("problems").replaceChildren(...rows);
  }

  /**
   * @param {string} typed
   * @param {string} meant
   */
  correct(typed, meant) {
    const literal = typed.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    const wholeCell = new RegExp(`((?:^|[\\t;,|])[ "'=]*)${literal}(?=[ "]*(?:$|[\\t;,|]))`, "gm");
    this.setList(this.fields.list.value.replace(wholeCell, (_, before) => before + meant));
    this.plan(false);
  }
}

/** @returns {Record<string, string>} */
function readStored() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}");
  } catch {
    return {};
  }
}
