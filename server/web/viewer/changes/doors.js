// The doors that have been shut or opened in the page's copy of the map. They are never saved.
import { byId } from "../../dom.js";

/** @typedef {{target: object, name: string, closed: boolean}} DoorEdit */

export class Doors {
  /** @type {DoorEdit[]} It is replaced and never changed, so others may keep it. */
  edits = [];
  /** @type {DoorEdit[]} Those that the copy has. */
  inForce = [];

  get isEmpty() {
    return this.edits.length === 0;
  }

  /** An edit that undoes an earlier one leaves the door as the real map has it. @param {DoorEdit} edit */
  toggle(edit) {
    const isSameDoor = (/** @type {DoorEdit} */ { name }) => name === edit.name;
    const undoes = this.edits.some((earlier) => isSameDoor(earlier) && earlier.closed !== edit.closed);
    this.edits = [...this.edits.filter((earlier) => !isSameDoor(earlier)), ...(undoes ? [] : [edit])];
  }

  /** @param {DoorEdit[]} edits */
  forget(edits) {
    if (edits.length > 0) this.edits = this.edits.filter((edit) => !edits.includes(edit));
  }

  clear() {
    this.edits = [];
  }

  show() {
    const list = (/** @type {string} */ title, /** @type {boolean} */ closed) => {
      const names = this.inForce.filter((edit) => edit.closed === closed).map(({ name }) => name);
      return names.length > 0 ? `${title} on this page only: ${names.join("; ")}. ` : "";
    };
    byId("doors").hidden = this.inForce.length === 0;
    byId("door-list").textContent = list("Shut", true) + list("Opened", false);
  }
}
