// Catches the codes of a scanner that types like a keyboard, whatever has the focus.
//
// A code is a run of keys that ends in Enter or Tab. Drop-downs and buttons never see its keys. A
// text field does, since a person may be typing, and is put back as it was if they came too fast.

// A scanner types much faster than this; anything slower is a stray key.
const MAX_GAP_MS = 300;
// Nobody types this fast.
const MAX_MEAN_GAP_MS = 50;
const MIN_LETTERS_IN_A_FIELD = 3;

/** @param {EventTarget | null} target */
const asTextField = (target) => (target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type !== "file") ? target : null);

/**
 * @param {HTMLTextAreaElement} list Where codes belong anyway, so that those typed wholly there are left alone.
 * @param {(code: string) => void} onScan
 */
export function listenForScans(list, onScan) {
  let code = "";
  let startTime = 0;
  let lastKeyTime = -Infinity;
  let lastScanTime = -Infinity;
  let isAllInList = true;
  /** @type {Map<HTMLInputElement | HTMLTextAreaElement, string>} */
  const valuesBefore = new Map();

  /** @param {KeyboardEvent} event */
  function onLetter(event) {
    const field = asTextField(event.target);
    if (code === "") {
      if (event.key === " ") return; // It presses the button that has the focus.
      startTime = event.timeStamp;
      isAllInList = true;
      valuesBefore.clear();
    }
    code += event.key;
    lastKeyTime = event.timeStamp;
    isAllInList &&= field === list;
    if (!field) event.preventDefault();
    else if (!valuesBefore.has(field)) valuesBefore.set(field, field.value);
  }

  /** @param {KeyboardEvent} event */
  function onEnd(event) {
    const scanned = code;
    code = "";
    if (scanned === "") {
      // Some scanners end a code with two keys, and the second must not press a button.
      if (event.timeStamp - lastScanTime < MAX_MEAN_GAP_MS) event.preventDefault();
      return;
    }
    const isFast = scanned.length >= MIN_LETTERS_IN_A_FIELD && event.timeStamp - startTime < MAX_MEAN_GAP_MS * scanned.length;
    if (isAllInList || (asTextField(event.target) && !isFast)) return;
    event.preventDefault();
    lastScanTime = event.timeStamp;
    for (const [field, value] of valuesBefore) {
      field.value = value;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    onScan(scanned.trim());
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if ((event.ctrlKey && !event.getModifierState("AltGraph")) || event.metaKey) return;
    if (event.timeStamp - lastKeyTime > MAX_GAP_MS) code = "";
    if (event.key === "Enter" || event.key === "Tab") onEnd(event);
    else if (event.key?.length === 1) onLetter(event); // Autofill sends events without a key.
  }
  window.addEventListener("keydown", onKey, { capture: true });
}
