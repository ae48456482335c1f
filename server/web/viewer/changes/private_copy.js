// The viewer shuts doors in a fork of its own, so that looking at a live map never changes it.
import { call } from "../gateway.js";

const TIME_TO_LIVE = "3600s";

/** If this fails, the fork's time runs out. @param {string} map */
function discard(map) {
  call("MapService/DeleteMap", { map }, true).catch(() => {});
}

export class PrivateCopy {
  /** @param {() => string} original The name of the chosen map. */
  constructor(original) {
    this.original = original;
    this.name = "";
    this.revision = "0"; // Of its last change.
    /** @type {Promise<string> | null} */
    this.made = null;
    addEventListener("pagehide", () => this.drop());
  }

  /** @param {string} name */
  static isOne(name) {
    return /\.viewer-[0-9a-z]+$/.test(name);
  }

  make() {
    const fork = `${this.original().slice(0, 100)}.viewer-${Math.random().toString(36).slice(2, 12)}`;
    /** @type {Promise<string>} */
    const made = (this.made ??= call("MapService/ForkMap", { map: this.original(), fork, ttl: TIME_TO_LIVE }).then(
      ({ revision }) => {
        if (this.made === made) return Object.assign(this, { name: fork, revision }).name;
        discard(fork);
        throw new Error("The map was changed meanwhile.");
      },
      (error) => {
        this.made = null;
        throw error;
      },
    ));
    return made;
  }

  drop() {
    if (this.name) discard(this.name);
    [this.name, this.revision, this.made] = ["", "0", null];
  }
}
