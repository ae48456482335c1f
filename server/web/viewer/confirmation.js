// Asks before something is lost or replaced.
import { make, makeButton } from "../dom.js";

/**
 * @param {string} question
 * @param {string[]} consequences
 * @param {string} action The text of the button that agrees.
 * @returns {Promise<boolean>}
 */
export function confirmThat(question, consequences, action) {
  const dialog = Object.assign(document.createElement("dialog"), { id: "confirmation" });
  const agree = Object.assign(makeButton(action, () => dialog.close("agreed")), { id: "agree", className: "primary" });
  // Cancel has the focus, so that a second Enter does no harm.
  const cancel = Object.assign(makeButton("Cancel", () => dialog.close()), { id: "cancel", autofocus: true });
  dialog.append(make("section", "", make("h2", "", question), ...consequences.map((text) => make("p", "", text)), make("div", "pair", agree, cancel)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "agreed");
    });
  });
}
