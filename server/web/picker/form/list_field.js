// Where a list comes from: the text box, or an open list from which a cart is chosen. A file is
// always an open list, and so is a paste that turns out to hold several carts.
import { byId, make, makeButton } from "../../dom.js";
import { recall, remember } from "./form_memory.js";
import { loadLarge, saveLarge } from "../large_store.js";
import { readFile, readText } from "../pick_list.js";

/** @import {Pick, PickList} from "../pick_list.js" */
/** @typedef {PickList & {name: string, taken: string[]}} OpenList `taken` has the carts that this browser has started. */

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Pick[]} picks */
function byCart(picks) {
  /** @type {Map<string, Pick[]>} */
  const carts = new Map();
  for (const pick of picks) {
    if (!carts.has(pick.cart)) carts.set(pick.cart, []);
    carts.get(pick.cart)?.push(pick);
  }
  return carts;
}

export class ListField {
  box = byId("list", HTMLTextAreaElement);
  /** @type {OpenList | null} */
  open = null;
  /** @type {string | null} */
  cart = null;
  // Counts changes, so that a route for what was there before can be dropped.
  version = 0;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.box.value = recall("list") ?? "";
    this.box.addEventListener("input", () => this.changed());
    // Some scanners end a code with Tab instead of Enter.
    this.box.addEventListener("keydown", (event) => {
      const { value, selectionStart, selectionEnd } = this.box;
      if (event.key !== "Tab" || event.shiftKey || event.defaultPrevented || !/[^\n]$/.test(value.slice(0, selectionStart))) return;
      event.preventDefault();
      this.box.setRangeText("\n", selectionEnd, selectionEnd, "end");
      this.changed();
    });
    byId("close-list").addEventListener("click", () => this.setOpen(null));
    loadLarge("list").then((kept) => {
      if (kept && this.version === 0) this.setOpen(kept);
    });
  }

  changed() {
    this.version += 1;
    remember("list", this.box.value);
    this.onChange();
  }

  /** Adds a bin to the text box, or chooses a cart of the open list. @param {string} code */
  takeScan(code) {
    if (this.open) {
      if (!byCart(this.open.picks).has(code)) throw new Error(`You scanned ${code}, which is no cart of this list. Close the list to scan bins.`);
      this.chooseCart(code);
      return;
    }
    this.box.value = `${this.box.value.replace(/[^\n]$/, "$&\n")}${code}\n`;
    this.box.scrollTop = this.box.scrollHeight;
    this.changed();
  }

  /** @param {File} file */
  async openFile(file) {
    this.setOpen({ ...(await readFile(file)), name: file.name, taken: [] });
  }

  /** @returns {Promise<PickList | null>} One cart's lines; null if the paste has just turned out to hold several. */
  async read() {
    if (this.open) {
      if (this.cart === null) throw new Error("Choose your cart.");
      return { picks: this.open.picks.filter(({ cart }) => cart === this.cart), remarks: this.open.remarks };
    }
    const list = await readText(this.box.value);
    if (byCart(list.picks).size === 1) return list;
    this.box.value = "";
    this.setOpen({ ...list, name: "Pasted list", taken: [] });
    return null;
  }

  /** For when a trip starts with what was read. A list of several carts stays open for the next. */
  markTaken() {
    if (!this.open) this.box.value = "";
    const hasOthers = this.open && byCart(this.open.picks).size > 1;
    this.setOpen(this.open && hasOthers ? { ...this.open, taken: [...this.open.taken, this.cart ?? ""] } : null);
  }

  /** @param {OpenList | null} list */
  setOpen(list) {
    this.open = list;
    saveLarge("list", list);
    const carts = byCart(list?.picks ?? []);
    byId("typed-list").hidden = list !== null;
    byId("open-list").hidden = list === null;
    byId("list-name").textContent = list ? [list.name, carts.size > 1 && `choose one of ${carts.size} carts`].filter(Boolean).join(": ") : "";
    const buttons = [...carts].map(([cart, picks]) => {
      const button = makeButton(cart ? `Cart ${cart}` : carts.size > 1 ? "No cart" : "Whole list", () => this.chooseCart(cart));
      const isTaken = list?.taken.includes(cart);
      button.append(make("small", "", isTaken ? "✓ taken" : counted(picks.length, "line")));
      button.dataset.cart = cart;
      return button;
    });
    byId("carts").replaceChildren(...buttons);
    this.chooseCart(carts.size === 1 ? [...carts.keys()][0] : null);
  }

  /** @param {string | null} cart */
  chooseCart(cart) {
    this.cart = cart;
    for (const button of byId("carts").querySelectorAll("button")) {
      button.setAttribute("aria-pressed", `${button.dataset.cart === cart}`);
      if (button.dataset.cart === cart) button.scrollIntoView({ block: "nearest" });
    }
    this.changed();
  }
}
