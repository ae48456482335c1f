// Keeps the page in step with the chosen map, or with the page's private copy of it.
import { offer, showNews } from "./display.js";
import { byId, showText } from "../dom.js";
import { NO_CHANGES } from "./changes/draft.js";
import { call } from "../gateway.js";
import { getMap } from "./map_details.js";
import { showState } from "./map_panel.js";
import { Scene } from "../scene.js";
import { oneAtATime } from "./turns.js";

/** @import {MapChooser} from "./map_chooser.js" */
/** @import {MapDetails} from "./map_details.js" */
/** @import {PrivateCopy} from "./changes/private_copy.js" */

export class MapFollower {
  profiles = byId("profile", HTMLSelectElement);
  /** @type {MapDetails | null} The real map. */
  live = null;
  /** @type {MapDetails | null} The real map or its copy, whichever is drawn. */
  shown = null;
  /** The unsaved changes that the drawing has. */
  drawnChanges = NO_CHANGES;
  /** Of this page's last upload or save, which is no news when it comes. */
  ownHash = "";
  /** Of the real map when it was last seen. */
  seenHash = "";
  drawnKey = "";
  refresh = oneAtATime(() => this.catchUp());

  /**
   * @param {MapChooser} chooser
   * @param {PrivateCopy} copy
   * @param {(scene: Scene | null) => void} onDrawn
   * @param {() => void} onChecked Called after each look at the server, whether anything is new or not.
   */
  constructor(chooser, copy, onDrawn, onChecked) {
    this.chooser = chooser;
    this.copy = copy;
    this.onDrawn = onDrawn;
    this.onChecked = onChecked;
  }

  /** What to ask about. */
  subject() {
    const { name, revision } = this.copy;
    return { map: name || this.chooser.name, profile: this.profiles.value, minRevision: revision };
  }

  /** Another map has been chosen. */
  reset() {
    this.seenHash = "";
    this.clear();
  }

  clear() {
    [this.live, this.shown, this.drawnKey, this.drawnChanges] = [null, null, "", NO_CHANGES];
    showState(null);
    this.onDrawn(null);
  }

  async catchUp() {
    const { chooser, copy } = this;
    const { name } = chooser;
    const live = chooser.exists ? await getMap(name) : null;
    if (name !== chooser.name) return;
    this.tellNews(live);
    this.live = live;
    if (live && copy.draft.isEmpty) copy.draft.baseHash = live.pendingHash && live.pendingHash === this.ownHash ? this.ownHash : live.hash;
    // Not awaited: a copy may take long to compile, and it asks for a refresh when it is ready.
    copy.follow(live);
    if (live) await this.show(live);
    else if (this.shown) this.clear();
    this.onChecked();
  }

  /** @param {MapDetails | null} live */
  tellNews(live) {
    const { name } = this.chooser;
    const hasDraft = !this.copy.draft.isEmpty;
    if (!live) {
      const deleted = `The map "${name}" was deleted.${hasDraft ? " Your unsaved changes are kept, in case it is uploaded again." : ""}`;
      const absent = name ? `There is no map "${name}".` : "There are no maps yet.";
      if (this.live) showNews("");
      return showText("missing", `${this.seenHash ? deleted : absent} Drop a map's files here to upload it.`);
    }
    showText("missing", "");
    const hash = live.hash || live.pendingHash;
    if (this.seenHash && hash !== this.ownHash && (hash !== this.seenHash || !this.live)) {
      const what = this.live ? "The map was replaced on the server" : "The map was uploaded again";
      showNews(`${what}, and this is the new one.${hasDraft ? " Your unsaved changes now lie on top of it." : ""}`);
    }
    if (hash !== this.seenHash && !live.pendingHash) this.ownHash = "";
    this.seenHash = hash;
  }

  /** @param {MapDetails} live */
  async show(live) {
    const { copy } = this;
    const { name, revision, changes } = copy;
    const map = name ? await getMap(name, revision) : live;
    if (!map) return copy.replace(name);
    if (map.name !== this.subject().map) return;
    showState(map, live);
    offer(this.profiles, [["", "Any agent"], ...map.profiles.map((profile) => [profile.name, profile.name])]);
    const subject = this.subject();
    const key = JSON.stringify([subject, map.revision, map.hash || map.pendingHash]);
    const isNew = key !== this.drawnKey;
    const drawing = isNew && map.hasPositions && (await call("PathService/GetDrawing", { ...subject, includeNodes: true }));
    if (live.name !== this.chooser.name) return;
    [this.shown, this.drawnKey, this.drawnChanges] = [map, key, changes];
    if (isNew) this.onDrawn(drawing ? new Scene(drawing) : null);
  }
}
