// The token that a page sends. It asks for one when the server does.
import { byId, make, makeButton } from "./dom.js";

const KEY = "signpost-token";

let token = "";
// It goes only with changes, so that a mistyped one does not stop the queries.
let adminToken = "";
/** @type {Promise<boolean> | null} */
let asking = null;
let declined = false;

/** A browser may refuse storage. @param {() => void} use */
function tryStorage(use) {
  try {
    use();
  } catch {
    // The token then lasts until a reload.
  }
}

/** @param {string} value */
function keep(value) {
  token = value;
  tryStorage(() => localStorage.setItem(KEY, value));
}

tryStorage(() => (token = localStorage.getItem(KEY) ?? ""));
// A link may carry it after "#token=", which browsers never send to a server.
function takeFromLink() {
  if (!location.hash.startsWith("#token=")) return;
  keep(location.hash.slice("#token=".length));
  history.replaceState(null, "", location.pathname + location.search);
}
takeFromLink();
addEventListener("hashchange", takeFromLink);

export function currentToken(forChange = false) {
  return (forChange && adminToken) || token;
}

export function isAskingForToken() {
  return asking !== null;
}

/** Answers the open dialog as if this had been typed into it. @param {string} value */
export function answerWithToken(value) {
  if (!asking) return;
  const input = byId("token", HTMLInputElement);
  input.value = value;
  input.closest("dialog")?.close("given");
}

/**
 * @param {boolean} admin An admin token is not kept, since a tablet or a browser may be shared.
 * @returns {Promise<boolean>} Whether one was given.
 */
export function askForToken(admin) {
  if (declined && !admin) return Promise.resolve(false);
  return (asking ??= new Promise((resolve) => {
    const input = Object.assign(document.createElement("input"), { id: "token", type: "password", required: true, pattern: " *[!-~]+ *" });
    const dialog = document.createElement("dialog");
    const adminQuestion = adminToken ? "That is not the admin token. Enter it again" : "This needs the admin token";
    const question = admin ? adminQuestion : token ? "That token is not valid. Enter another" : "Enter the query token. This browser keeps it";
    const form = make("form", "", make("label", "", question, input), make("button", "primary", "Continue"), makeButton("Cancel", () => dialog.close()));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      dialog.close("given");
    });
    dialog.addEventListener("close", () => {
      const given = dialog.returnValue === "given";
      if (admin) adminToken = given ? input.value.trim() : "";
      else if (given) keep(input.value.trim());
      declined = !given && !admin;
      asking = null;
      dialog.remove();
      resolve(given);
    });
    dialog.append(form);
    document.body.append(dialog);
    dialog.showModal();
  }));
}
