// The fields for the map, the profile, the start and the end. The last three belong to a map, so
// they are remembered for each. The page's address may preset all four.
import { byId } from "../../dom.js";
import { call } from "../../gateway.js";
import { recall, remember } from "./form_memory.js";

/** @import {MapState} from "../../gateway.js" */
/** @import {Terms} from "../trip/trip_state.js" */
/** @typedef {"profile" | "start" | "end"} Choice */

/** @type {Choice[]} */
const CHOICES = ["profile", "start", "end"];
const BACK_TO_START = "start:";

/** @param {string} name */
const presetOf = (name) => new URLSearchParams(location.search).get(name) ?? undefined;

/** Otherwise a reload would overrule the picker. @param {string[]} names */
function dropPresets(names) {
  const address = new URL(location.href);
  for (const name of names) address.searchParams.delete(name);
  if (address.href !== location.href) history.replaceState(null, "", address);
}

export class TermsFields {
  /** @type {MapState[]} */
  maps = [];
  map = byId("map", HTMLSelectElement);
  profile = byId("profile", HTMLSelectElement);
  start = byId("start", HTMLInputElement);
  end = byId("end", HTMLSelectElement);

  /** @param {() => void} onMapChosen Also for a profile. */
  constructor(onMapChosen) {
    this.map.addEventListener("change", () => {
      dropPresets(["map", ...CHOICES]);
      remember("map", this.map.value);
      this.offerChoices();
      onMapChosen();
    });
    for (const choice of CHOICES) this[choice].addEventListener("input", () => this.choose(choice, this[choice].value));
    this.profile.addEventListener("change", onMapChosen);
  }

  /** @returns {Terms} */
  read() {
    const start = this.start.value.trim();
    return { map: this.map.value, profile: this.profile.value, start, end: this.end.value === BACK_TO_START ? start : this.end.value };
  }

  /** @type {(choice: Choice, value: string) => void} */
  choose(choice, value) {
    if (this[choice].value !== value) this[choice].value = value;
    dropPresets([choice]);
    remember(`${choice} on ${this.map.value}`, value);
  }

  /** Keeps what a link has preset, for when the page is opened without it. */
  rememberAll() {
    remember("map", this.map.value);
    for (const choice of CHOICES) remember(`${choice} on ${this.map.value}`, this[choice].value);
  }

  /** @param {string} name */
  isDepot(name) {
    return this.maps.some((map) => map.name === this.map.value && map.depots.includes(name));
  }

  /** Throws if no map can be chosen for the picker. */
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
    const wanted = presetOf("map") || recall("map") || maps[0]?.name;
    this.map.replaceChildren(...maps.map(({ name }) => new Option(name, name)));
    this.map.value = wanted ?? "";
    this.offerChoices();
    if (maps.length === 0) throw new Error("The server has no maps yet.");
    if (this.map.value === "") throw new Error(`The server has no map "${wanted}". Choose another.`);
  }

  /** @param {Choice} choice */
  wanted(choice) {
    const preset = presetOf(choice);
    const valuesOn = (/** @type {MapState} */ map) => (choice === "profile" ? map.profiles.map(({ name }) => name) : map.depots);
    const mapsWith = (value = "") => this.maps.filter((map) => valuesOn(map).includes(value)).map(({ name }) => name);
    const owners = mapsWith(preset);
    const isForAnotherMap = !presetOf("map") && owners.length > 0 && !owners.includes(this.map.value);
    // Earlier releases remembered one of each, whatever the map.
    const remembered = recall(`${choice} on ${this.map.value}`) ?? (mapsWith(recall(choice)).includes(this.map.value) ? recall(choice) : undefined);
    return (isForAnotherMap ? undefined : preset) ?? remembered;
  }

  offerChoices() {
    const { depots = [], profiles = [] } = this.maps.find(({ name }) => name === this.map.value) ?? {};
    /** @type {(choice: "profile" | "end", options: string[][]) => void} Each option is a text and a value. */
    const offer = (choice, options) => this[choice].replaceChildren(...options.map(([text, value]) => new Option(text, value, false, value === this.wanted(choice))));
    offer("profile", [["Anyone", ""], ...profiles.map(({ name }) => [name, name])]);
    const profile = this.wanted("profile");
    // Falling back on "Anyone" could send a forklift into a narrow aisle.
    if (profile && !profiles.some(({ name }) => name === profile)) this.profile.append(new Option(`${profile} (unknown)`, profile, false, true));
    offer("end", [["At the start", BACK_TO_START], ["At the last bin", ""], ...depots.map((name) => [name, name])]);
    byId("depots").replaceChildren(...depots.map((name) => new Option(name)));
    this.start.value = this.wanted("start") || (depots[0] ?? "");
  }
}
