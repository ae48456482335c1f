// The page tries its changes in a fork of its own, so that the real map stays as it is.
//
// A fork is never brought up to date. Whenever the real map, the draft or the doors change, a new one
// is made, and takes the old one's place once it serves. So the copy is always what a save would
// give, and one that has expired is no special case.
import { formatError, showNews } from "../display.js";
import { amendmentOf, NO_CHANGES } from "./draft.js";
import { change, Refused, Unavailable } from "../../gateway.js";
import { getMap } from "../map_details.js";
import { oneAtATime } from "../turns.js";

/** @import {DoorEdit, Doors} from "./doors.js" */
/** @import {Changes, Draft} from "./draft.js" */
/** @import {Edit, MapDetails} from "../map_details.js" */
/** @typedef {{live: MapDetails, changes: Changes, doorEdits: DoorEdit[], time: number}} Recipe What a copy is made from, and when. */

// A page that crashes cannot delete its fork. One that stays open makes a new one at half this age.
const SECONDS_TO_LIVE = 600;
const COMPILE_POLL_MS = 60;
// Calls to the old fork may still be on their way when the new one takes its place.
const GRACE_MS = 1000;

export class PrivateCopy {
  /** Empty while there is none. */
  name = "";
  /** Of its last change. */
  revision = "0";
  hash = "";
  /** Of the real map that it was made from. */
  baseHash = "";
  /** The unsaved changes that it has. */
  changes = NO_CHANGES;
  /** @type {Edit[]} The real map's edits that those changes would end. */
  droppedEdits = [];
  /** @type {unknown} Why there is no copy, though one is needed. */
  failure = null;
  /** @type {Recipe | null} Of the copy, or of the attempt that failed. */
  recipe = null;
  /** @type {MapDetails | null} */
  live = null;
  /** @type {Set<string>} All of this page's forks that may be on the server. */
  forks = new Set();
  /** Settles once the copy is up to date, or has failed. */
  update = oneAtATime(() => this.makeIfNeeded());

  /**
   * @param {Draft} draft
   * @param {Doors} doors
   * @param {() => void} onReplaced
   */
  constructor(draft, doors, onReplaced) {
    this.draft = draft;
    this.doors = doors;
    this.onReplaced = onReplaced;
    addEventListener("pagehide", () => {
      this.leave();
      for (const fork of this.forks) this.discard(fork);
    });
  }

  /** @param {string} name */
  static isOne(name) {
    return /\.viewer-[0-9a-z]+$/.test(name);
  }

  /** @param {MapDetails | null} live */
  follow(live) {
    this.live = live;
    return this.update();
  }

  /** The fork has gone from the server. @param {string} fork */
  replace(fork) {
    this.forks.delete(fork);
    if (fork !== this.name) return;
    this.drop();
    this.onReplaced();
  }

  /** Tries again after a failure, which may ask for the admin token. */
  retry() {
    if (this.failure) [this.failure, this.recipe] = [null, null];
    return this.update();
  }

  /** Also gives up a copy that is being made. */
  leave() {
    this.live = null;
    this.drop();
  }

  drop() {
    const { name } = this;
    if (name) setTimeout(() => this.discard(name), GRACE_MS);
    Object.assign(this, { name: "", revision: "0", hash: "", baseHash: "", changes: NO_CHANGES, droppedEdits: [], failure: null, recipe: null });
    this.doors.inForce = [];
  }

  /** If this fails, the fork's time runs out. @param {string} map */
  discard(map) {
    if (this.forks.delete(map)) change("MapService/DeleteMap", { map }, true).catch(() => {});
  }

  /** @param {MapDetails} live */
  isUpToDate(live) {
    const { recipe, failure } = this;
    // Or the page would ask for the token at every stroke.
    if (failure instanceof Refused && failure.code === "permission_denied") return true;
    if (!recipe || failure instanceof Unavailable || Date.now() - recipe.time > (1000 * SECONDS_TO_LIVE) / 2) return false;
    return recipe.live.revision === live.revision && recipe.changes === this.draft.changes && recipe.doorEdits === this.doors.edits;
  }

  async makeIfNeeded() {
    const { live, draft, doors } = this;
    // Changes that have just been saved stay in sight until the real map serves them.
    if (live?.compiling && live.pendingHash && live.pendingHash === this.hash && this.hash !== this.baseHash) return;
    if (!live || (draft.isEmpty && doors.isEmpty)) {
      if (!this.name && !this.failure) return;
      this.drop();
    } else {
      if (this.isUpToDate(live)) return;
      const fork = `${live.name.slice(0, 100)}.viewer-${Math.random().toString(36).slice(2, 12)}`;
      const recipe = { live, changes: draft.changes, doorEdits: doors.edits, time: Date.now() };
      try {
        await this.make(fork, recipe);
      } catch (error) {
        this.discard(fork);
        if (this.live?.name !== live.name) return;
        if (error instanceof Unavailable) {
          // The old copy stays, and the page's next look at the server tries again.
          this.failure = error;
          return;
        }
        this.fail(error, recipe);
      }
    }
    this.onReplaced();
  }

  /**
   * @param {unknown} failure
   * @param {Recipe} recipe
   */
  fail(failure, recipe) {
    const { doors } = this;
    if (doors.inForce.length > 0) showNews(`The doors are as on the real map again: ${formatError(failure)}`);
    doors.forget(recipe.doorEdits);
    this.drop();
    Object.assign(this, { failure, recipe: { ...recipe, doorEdits: doors.edits } });
  }

  /**
   * @param {string} fork
   * @param {Recipe} recipe
   */
  async make(fork, recipe) {
    const { live, changes, doorEdits } = recipe;
    this.forks.add(fork);
    const forked = await change("MapService/ForkMap", { map: live.name, fork, ttl: `${SECONDS_TO_LIVE}s` });
    const amended = changes === NO_CHANGES ? null : await change("MapService/AmendMap", { map: fork, ...amendmentOf(changes) });
    if (amended) await this.awaitCompile(fork, forked.revision, live.name);
    let { revision } = amended ?? forked;
    /** @type {DoorEdit[]} */
    const lost = [];
    // One at a time, since a new map or a new wall may have taken any of them away.
    for (const edit of doorEdits) {
      try {
        ({ revision } = await change("MapService/EditMap", { map: fork, edits: [{ ...edit.target, closed: edit.closed }] }));
      } catch (error) {
        if (!(error instanceof Refused) || error.code !== "invalid_argument") throw error;
        lost.push(edit);
      }
    }
    if (this.live?.name !== live.name) return this.discard(fork);
    this.drop();
    Object.assign(this, { name: fork, revision, hash: amended?.hash ?? forked.map.hash, baseHash: forked.map.hash, changes, droppedEdits: amended?.droppedEdits ?? [], recipe });
    this.doors.inForce = doorEdits.filter((edit) => !lost.includes(edit));
    this.doors.forget(lost);
    if (lost.length > 0) showNews(`The map has changed, and no longer has ${lost.map(({ name }) => name).join("; ")}.`);
  }

  /**
   * @param {string} fork
   * @param {string} minRevision One that serves already, since a compile may outlast a call's deadline.
   * @param {string} original The wait ends early if another map is chosen.
   */
  async awaitCompile(fork, minRevision, original) {
    while (this.live?.name === original) {
      const map = await getMap(fork, minRevision);
      if (!map) throw new Unavailable("The page's copy of the map was deleted.");
      if (!map.pendingHash) return;
      if (!map.compiling) throw new Error(map.error);
      await new Promise((resolve) => setTimeout(resolve, COMPILE_POLL_MS));
    }
  }
}
