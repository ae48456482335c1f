// The flags that go with an upload, as rows that the designer can fill in.
import { byId, make, makeButton } from "../../dom.js";
import { answersIn, contradict, FLAGS, guessesFor, isSwitch } from "./flags.js";

/** @import {Answer} from "./flags.js" */

export class AnswerList {
  /** @type {Map<HTMLElement, Answer>} By their rows. */
  answers = new Map();
  rowCount = 0;

  constructor() {
    const select = byId("more-flags", HTMLSelectElement);
    select.append(...FLAGS.map((flag) => new Option(`--${flag}`, flag)));
    select.addEventListener("change", () => {
      this.add({ flag: select.value, value: "" }, "");
      select.value = "";
    });
  }

  /** @returns {string[][]} Parameters of the upload's address. */
  parameters() {
    return [...this.answers.values()].map(({ flag, value }) => [flag, value]);
  }

  clear() {
    for (const row of this.answers.keys()) this.remove(row);
  }

  /** @param {HTMLElement} row */
  remove(row) {
    this.answers.delete(row);
    row.remove();
  }

  /** A button for each answer that the reader suggests. @param {string} message */
  makeSuggestions(message) {
    const buttons = answersIn(message).map((answer) => makeButton(`--${answer.flag} ${answer.value}`.trim(), () => this.add({ ...answer }, message)));
    return buttons.length > 0 ? [make("div", "suggestions", ...buttons)] : [];
  }

  /**
   * @param {Answer} answer
   * @param {string} message That asked for it.
   */
  add(answer, message) {
    for (const [row, earlier] of this.answers) if (contradict(earlier, answer)) this.remove(row);
    const guesses = Object.assign(make("datalist", "", ...guessesFor(answer, message).map((guess) => new Option(guess))), { id: `guesses-${this.rowCount++}` });
    const input = Object.assign(document.createElement("input"), { value: answer.value, required: true, autocomplete: "off" });
    input.setAttribute("list", guesses.id);
    input.addEventListener("input", () => (answer.value = input.value));
    const label = make("label", "", make("code", "", `--${answer.flag}`), ...(isSwitch(answer.flag) ? [] : [input, guesses]));
    /** @type {HTMLElement} */
    const row = make("li", "", label, makeButton("Remove", () => this.remove(row)));
    this.answers.set(row, answer);
    byId("answers").append(row);
    input.focus();
  }
}
