// The list of maps, and the name of the one that is shown. That name stays chosen while there is no
// such map, so that the page shows it again once it is uploaded.
import { offer } from "./display.js";
import { byId } from "../dom.js";
import { call } from "../gateway.js";
import { PrivateCopy } from "./changes/private_copy.js";

export class MapChooser {
  select = byId("map", HTMLSelectElement);
  name = new URLSearchParams(location.search).get("map") ?? "";
  /** @type {Map<string, string>} From each map's name to the name that its metrics go under. */
  labels = new Map();

  /**
   * @param {() => Promise<boolean>} mayLeave
   * @param {() => void} onChosen
   */
  constructor(mayLeave, onChosen) {
    this.mayLeave = mayLeave;
    this.onChosen = onChosen;
    this.select.addEventListener("change", () => this.choose(this.select.value));
  }

  get exists() {
    return this.labels.has(this.name);
  }

  /** @param {string} name */
  async choose(name) {
    if (name !== this.name && (await this.mayLeave())) {
      this.name = name;
      history.replaceState(null, "", `?map=${encodeURIComponent(name)}`);
      this.onChosen();
    }
    this.show();
  }

  async list() {
    /** @type {{name: string, parent: string}[]} */
    const all = [];
    let page = { maps: [], nextPageToken: "" };
    do {
      page = await call("MapService/ListMaps", { pageToken: page.nextPageToken });
      all.push(...page.maps);
    } while (page.nextPageToken);
    this.labels = new Map(all.filter(({ name }) => !PrivateCopy.isOne(name)).map(({ name, parent }) => [name, parent || name]));
    await this.choose(this.name || ([...this.labels.keys()][0] ?? ""));
  }

  show() {
    const missing = this.name && !this.exists ? [[this.name, `${this.name} (missing)`]] : [];
    offer(this.select, [...missing, ...[...this.labels.keys()].map((name) => [name, name])]);
    if (this.select.value !== this.name) this.select.value = this.name;
  }
}
