// The bar that shows unsaved changes, with Undo, Discard and Save.
import { confirmThat } from "../confirmation.js";
import { formatCount, formatError, showNews } from "../display.js";
import { byId, showText } from "../../dom.js";
import { columnAndRow } from "./draft.js";
import { describeEdits } from "../map_details.js";
import { saveDraft } from "./saving.js";

/** @import {MapFollower} from "../map_follower.js" */
/** @import {Scene} from "../../scene.js" */

export class ChangeBar {
  /** @type {Scene | null} */
  scene = null;
  /** Why the last save failed. It is shown until the changes or the map are different. */
  refusal = { text: "", changes: {}, revision: "" };

  /**
   * @param {MapFollower} follower
   * @param {() => Promise<void>} refresh
   */
  constructor(follower, refresh) {
    this.follower = follower;
    this.copy = follower.copy;
    this.draft = follower.copy.draft;
    this.refresh = refresh;
    byId("undo").addEventListener("click", () => this.undo());
    byId("save").addEventListener("click", () => this.save());
    byId("discard").addEventListener("click", () => this.discard());
    byId("retry").addEventListener("click", () => this.copy.retry());
    addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof HTMLInputElement || document.querySelector("dialog[open]");
      if ((event.ctrlKey || event.metaKey) && event.key === "z" && !isTyping) this.undo();
    });
    addEventListener("beforeunload", (event) => this.draft.isEmpty || event.preventDefault());
  }

  async mayDiscard() {
    return this.draft.isEmpty || confirmThat(`Discard your changes to "${this.follower.chooser.name}"?`, [`You have ${this.draft.describe()}, and not saved.`], "Discard");
  }

  async discard() {
    if (!(await this.mayDiscard())) return;
    this.draft.clear();
    showNews("");
    await this.refresh();
  }

  undo() {
    if (this.draft.isSaving) return;
    this.draft.undo();
    this.refresh();
  }

  async save() {
    const { draft, follower } = this;
    draft.isSaving = true;
    this.refusal.text = "";
    this.show(this.scene);
    try {
      const saved = await saveDraft(follower.chooser.name, this.copy);
      if (saved) {
        follower.ownHash = draft.baseHash = saved.hash;
        draft.clear();
        const dropped = saved.droppedEdits.length > 0 ? ` That ended ${describeEdits(saved.droppedEdits, follower.live ?? undefined)}.` : "";
        showNews(saved.unchanged ? "The map is like this already, so there was nothing to save." : `Saved as revision ${saved.revision}.${dropped}`);
      }
    } catch (error) {
      this.refusal = { text: `Saving failed: ${formatError(error)}`, changes: draft.changes, revision: follower.live?.revision ?? "" };
    }
    draft.isSaving = false;
    this.show(this.scene);
    await this.refresh();
  }

  /** How many cells were painted as walls, and left open by the server. */
  countSpared() {
    const rows = this.scene?.drawing.gridRows ?? [];
    return [...this.follower.drawnChanges.cells].filter(([cell, cost]) => {
      const [column, row] = columnAndRow(cell);
      return cost === null && rows[row]?.[column] !== "#";
    }).length;
  }

  describeProblem() {
    const { refusal, copy } = this;
    if (refusal.text && refusal.changes === this.draft.changes && refusal.revision === (this.follower.live?.revision ?? "")) return refusal.text;
    if (copy.failure) return `Routes do not follow your changes: ${formatError(copy.failure)}`;
    const spared = this.countSpared();
    return spared > 0 ? `No wall went on ${formatCount(spared, "cell")} with a name, a tag or a link.` : "";
  }

  /** @param {Scene | null} scene */
  show(scene) {
    const { draft, copy, follower } = this;
    this.scene = scene;
    byId("changes").hidden = draft.isEmpty;
    const isBehind = follower.live && !copy.failure && follower.drawnChanges !== draft.changes;
    byId("changes-text").textContent = `${draft.isSaving ? "Saving" : "Not saved"}: ${draft.describe()}${isBehind || draft.isSaving ? "…" : "."}`;
    showText("changes-problem", this.describeProblem());
    byId("retry").hidden = !copy.failure;
    for (const id of ["undo", "discard", "save", "retry"]) byId(id, HTMLButtonElement).disabled = draft.isSaving;
  }
}
