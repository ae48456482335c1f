// The form in which a picker chooses a map and a list, and mends the list's bins.
import { byId, make, makeButton, showText } from "../../dom.js";
import { ListField } from "./list_field.js";
import { takeTerms } from "../pick_list.js";
import { describeTrouble } from "../trip/news.js";
import { TermsFields } from "./terms_fields.js";
import { Trip } from "../trip/trip.js";

/** @import {Failure} from "../trip/tour.js" */

export class SetupForm {
  /** @type {Map<string, string>} For each mistyped bin, the one that was meant. */
  corrections = new Map();

  /**
   * @param {(trip: Trip) => void} onTrip
   * @param {() => void} onMapChosen
   */
  constructor(onTrip, onMapChosen) {
    this.onTrip = onTrip;
    this.terms = new TermsFields(onMapChosen);
    this.list = new ListField(() => this.showFailures([]));

    const form = byId("setup");
    form.addEventListener("input", () => this.showFailures([]));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.attempt(() => this.plan(false));
    });
    byId("plan-anyway").addEventListener("click", () => this.attempt(() => this.plan(true)));
    const chooser = byId("file", HTMLInputElement);
    byId("open-file").addEventListener("click", () => chooser.click());
    chooser.addEventListener("change", () => {
      const [file] = chooser.files ?? [];
      chooser.value = ""; // So that the same file can be opened again.
      if (file) this.attempt(() => this.list.openFile(file));
    });
  }

  /** @param {string} code */
  takeScan(code) {
    try {
      if (this.terms.isDepot(code) && document.activeElement === this.terms.start) this.terms.choose("start", code);
      else this.list.takeScan(code);
    } catch (error) {
      showError(error);
    }
  }

  /** @param {() => Promise<void>} work */
  async attempt(work) {
    const buttons = ["plan", "plan-anyway", "open-file"].map((id) => byId(id, HTMLButtonElement));
    for (const button of buttons) button.disabled = true;
    await work().catch(showError);
    for (const button of buttons) button.disabled = false;
  }

  /**
   * @param {boolean} despiteFailures
   * @returns {Promise<void>}
   */
  async plan(despiteFailures) {
    const { version } = this.list;
    const list = await this.list.read();
    if (!list) return;
    const { picks, terms } = takeTerms(list.picks.map((pick) => ({ ...pick, bin: this.corrections.get(pick.bin) ?? pick.bin })));
    const { trip, failures } = await Trip.plan({ ...this.terms.read(), ...terms }, picks);
    // A bin that was scanned meanwhile belongs on the route too.
    if (version !== this.list.version) return this.plan(false);
    if (failures.length > 0 && !despiteFailures) return this.showFailures(failures);
    this.corrections.clear();
    this.terms.rememberAll();
    this.list.markTaken();
    trip.state.notice = [trip.state.notice, list.remarks].filter(Boolean).join(" ");
    this.onTrip(trip);
  }

  /** @param {Failure[]} failures */
  showFailures(failures) {
    showText("setup-error", "");
    byId("plan-anyway").hidden = failures.length === 0;
    byId("open-file").hidden = failures.length > 0;
    const rows = failures.map(({ bin, trouble, suggestion }) => {
      const row = make("li", "", make("span", "", describeTrouble(bin, trouble)));
      const correct = () => {
        this.corrections.set(bin, suggestion);
        this.attempt(() => this.plan(false));
      };
      if (suggestion) row.append(makeButton(`Use ${suggestion}`, correct));
      return row;
    });
    byId("problems").replaceChildren(...rows);
  }
}

/** @param {unknown} error */
function showError(error) {
  showText("setup-error", error instanceof Error ? error.message : `${error}`);
}
