// Saves the draft as one amendment of the real map. That leaves all else in the map as it is, and
// the server refuses it if the map is no longer the one that the designer was told about.
import { confirmThat } from "../confirmation.js";
import { amendmentOf } from "./draft.js";
import { change, Refused } from "../../gateway.js";
import { describeEdits, getMap, newestHash } from "../map_details.js";

/** @import {Edit, MapDetails} from "../map_details.js" */
/** @import {PrivateCopy} from "./private_copy.js" */

const MAX_TRIES = 5;

/**
 * @param {MapDetails} live
 * @param {PrivateCopy} copy
 */
async function warningsAbout(live, copy) {
  const warnings = [];
  if (newestHash(live) !== copy.draft.baseHash) {
    warnings.push("The map was replaced or amended after you began. Your changes go on top of the new map, and win where both changed the same cell or node.");
  }
  if (live.editCount > 0) {
    // The copy is a rehearsal: it shows which edits would lose their targets.
    copy.follow(live);
    await copy.retry();
    if (copy.failure) throw copy.failure;
    if (copy.droppedEdits.length > 0) warnings.push(`Saving ends these edits, since their targets are gone: ${describeEdits(copy.droppedEdits, live)}.`);
  }
  return warnings;
}

/**
 * @param {string} map
 * @param {PrivateCopy} copy
 * @returns {Promise<{revision: string, hash: string, unchanged: boolean, droppedEdits: Edit[]} | null>} Null if the designer thinks better of it.
 */
export async function saveDraft(map, copy) {
  let agreed = "";
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const live = await getMap(map);
    if (!live) throw new Error(`There is no map "${map}" to save to.`);
    const warnings = await warningsAbout(live, copy);
    const terms = JSON.stringify([newestHash(live), warnings]);
    if (warnings.length > 0 && terms !== agreed && !(await confirmThat(`Save to "${map}"?`, warnings, "Save"))) return null;
    agreed = terms;
    try {
      return await change("MapService/AmendMap", { map, ...amendmentOf(copy.draft.changes), expectedRevision: live.newestRevision });
    } catch (error) {
      if (!(error instanceof Refused) || error.code !== "aborted") throw error;
    }
  }
  throw new Error("Others keep changing the map. Try again.");
}
