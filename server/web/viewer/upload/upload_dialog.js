// Uploads the files that are dropped on the page or chosen, and lets the designer answer the reader.
import { describeSize, makeAccount } from "./account.js";
import { AnswerList } from "./answer_list.js";
import { confirmThat } from "../confirmation.js";
import { formatError } from "../display.js";
import { byId, make, makeButton } from "../../dom.js";
import { ask } from "../../gateway.js";
import { getMap, newestHash } from "../map_details.js";
import { makeReport } from "../report.js";

/** @import {UploadReply} from "./account.js" */
/** @import {MapNode} from "../map_details.js" */

/** A name that a map may have. @param {string} fileName */
const mapNameFor = (fileName) => fileName.replace(/\.[^.]*$/, "").replace(/[^\w.-]+/g, "-").replace(/^[.-]+/, "").slice(0, 128) || "map";

export class UploadDialog {
  dialog = byId("upload", HTMLDialogElement);
  name = byId("upload-name", HTMLInputElement);
  answers = new AnswerList();
  /** @type {Map<string, File>} By name, so that a mended file takes the place of the old one. */
  files = new Map();
  /** The name and hash of the map that may be replaced without asking again. */
  replaceable = "";
  /** @type {AbortController | null} Set while an upload is under way. */
  sending = null;

  /**
   * @param {(map: string, hash: string) => Promise<void>} onUploaded
   * @param {(node: MapNode, profile: string, map: string) => void} visit
   */
  constructor(onUploaded, visit) {
    this.onUploaded = onUploaded;
    this.visit = visit;
    const input = byId("upload-input", HTMLInputElement);
    for (const id of ["open-upload", "add-files"]) byId(id).addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      this.add([...(input.files ?? [])]);
      input.value = "";
    });
    byId("upload-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
    byId("close-upload").addEventListener("click", () => this.dialog.close());
    this.dialog.addEventListener("close", () => this.sending?.abort());
    this.takeDrops();
  }

  takeDrops() {
    const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
    addEventListener("dragover", (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      byId("drop-hint").hidden = false;
    });
    addEventListener("dragleave", (event) => event.relatedTarget || (byId("drop-hint").hidden = true));
    addEventListener("drop", (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      byId("drop-hint").hidden = true;
      this.add([...(event.dataTransfer?.files ?? [])]);
    });
  }

  /** @param {File[]} files */
  add(files) {
    if (files.length === 0 || this.sending) return;
    if (!this.dialog.open) {
      this.files.clear();
      this.answers.clear();
      this.replaceable = "";
      this.name.value = mapNameFor(files[0].name);
      this.dialog.showModal();
      this.name.select();
    }
    for (const file of files) this.files.set(file.name, file);
    this.showResult();
  }

  /** @param {HTMLElement[]} result */
  showResult(...result) {
    const remove = (/** @type {string} */ name) => this.files.delete(name) && this.showResult();
    byId("upload-files").replaceChildren(...[...this.files.keys()].map((name) => make("li", "", make("span", "", name), makeButton("Remove", () => remove(name)))));
    byId("upload-result").replaceChildren(...result);
    byId("upload-fields", HTMLFieldSetElement).disabled = Boolean(this.sending);
    byId("send", HTMLButtonElement).disabled = Boolean(this.sending) || this.files.size === 0;
    byId("send").textContent = result.length > 0 && !this.sending ? "Upload again" : "Upload";
    byId("close-upload").textContent = this.sending ? "Cancel" : "Close";
  }

  async submit() {
    const name = this.name.value;
    const sending = (this.sending = new AbortController());
    this.showResult(make("p", "faint", "Uploading…"));
    /** @type {HTMLElement[]} */
    let result = [];
    try {
      if (await this.mayTake(name)) result = await this.upload(name, sending.signal);
    } catch (error) {
      const message = formatError(error);
      result = [make("p", "warning", message), ...this.answers.makeSuggestions(message)];
    }
    this.sending = null;
    this.showResult(...result);
    // Disabling the form took the focus away. What is left to do is to answer, or to look at the map.
    (this.dialog.querySelector(".warning + .suggestions button") ?? byId("close-upload")).closest("button")?.focus();
  }

  /** Asks if a map has the name. It looks again after the answer, which may have taken long. @param {string} name */
  async mayTake(name) {
    for (;;) {
      const map = await getMap(name);
      if (!map || this.replaceable === `${name} ${newestHash(map)}`) return true;
      const consequences = [`That map has ${describeSize(map)}, at revision ${map.newestRevision}. Everyone who uses it will get the new one, and this cannot be undone.`, "To keep both, cancel and choose another name."];
      if (!(await confirmThat(`Replace "${name}"?`, consequences, "Replace"))) return false;
      this.replaceable = `${name} ${newestHash(map)}`;
    }
  }

  /**
   * @param {string} name
   * @param {AbortSignal} signal
   * @returns {Promise<HTMLElement[]>} The account and the report.
   */
  async upload(name, signal) {
    const body = new FormData();
    for (const file of this.files.values()) {
      // To fetch(), a file that cannot be read looks like a server that cannot be reached.
      await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error(`"${file.name}" is a folder, or has changed since it was chosen. Drop its files here again.`)));
      body.append("file", file);
    }
    // The page shows the compile's progress, so the upload need not wait for it.
    const query = new URLSearchParams([["wait", "false"], ...this.answers.parameters()]);
    /** @type {UploadReply} */
    const reply = JSON.parse((await ask(`maps/${encodeURIComponent(name)}?${query}`, { method: "POST", body, signal }, true)).text);
    this.replaceable = `${name} ${reply.hash}`;
    // The page's own polling shows the map if this fails.
    await this.onUploaded(name, reply.hash).catch(() => {});
    const report = makeReport(reply.map.report, "", (node, profile) => {
      this.dialog.close();
      this.visit(node, profile, name);
    });
    return [...makeAccount(reply, (remark) => this.answers.makeSuggestions(remark)), ...report];
  }
}
