// What was last entered in the form, which is kept through a reload.

const KEY = "signpost.picker.form.1";

/** @type {Record<string, string>} */
let entries = {};
try {
  entries = JSON.parse(localStorage.getItem(KEY) ?? "{}") ?? {};
} catch {
  // The form then starts empty.
}

/** @type {(name: string) => string | undefined} */
export const recall = (name) => entries[name];

/** @type {(name: string, value: string) => void} */
export function remember(name, value) {
  entries[name] = value;
  try {
    localStorage.setItem(KEY, JSON.stringify(entries));
  } catch {
    // The form then starts empty after a reload.
  }
}
