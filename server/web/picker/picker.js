// The picker page: ties the form, the trip, the scanner and the floor plan together, and follows the map.
import { byId, showText } from "../dom.js";
import { acceptsToken, call, Unavailable } from "../gateway.js";
import { answerWithToken, isAskingForToken } from "../token.js";
import { FloorPanel } from "./floor_panel.js";
import { checkForUpgrade, keepPageOffline } from "./offline.js";
import { isLabelOf } from "./pick_list.js";
import { listenForScans } from "./scanner.js";
import { SetupForm } from "./form/setup_form.js";
import { loadTrip, saveTrip } from "./trip/stored_trip.js";
import { Trip } from "./trip/trip.js";
import { showTrip } from "./trip_panel.js";
import { currentLines } from "./trip/trip_state.js";

const POLL_MS = 1000;
// A tap this soon after the line has changed was meant for the one before.
const SETTLE_MS = 500;

const floors = new FloorPanel();
const form = new SetupForm(setTrip, sync);
const dropDialog = byId("drop", HTMLDialogElement);
let trip = restoreTrip();
let mapsLoaded = false;
let syncing = false;
let syncAgain = false;
let syncTimer = 0;
// What the last sync failed with. It is shown until its cause ends.
let fault = "";
let shown = { next: "", timer: 0 };
let scansDone = Promise.resolve();

function restoreTrip() {
  const state = loadTrip();
  return state && new Trip(state);
}

/** @param {Trip | null} next */
function setTrip(next) {
  trip = next;
  mapsLoaded = false;
  floors.view.fit(false);
  showListInPlaceOfPlan(false);
  changed();
  if (trip) form.list.box.blur();
  else form.list.box.focus();
}

function changed() {
  floors.chosenFloor = null;
  saveTrip(trip?.state ?? null);
  render();
  sync();
}

/** @param {string} next */
function settle(next) {
  if (next === shown.next) return;
  const buttons = byId("moves");
  buttons.toggleAttribute("inert", true);
  clearTimeout(shown.timer);
  shown = { next, timer: window.setTimeout(() => buttons.toggleAttribute("inert", false), SETTLE_MS) };
}

/** Only a small screen has to choose. @param {boolean} wanted */
function showListInPlaceOfPlan(wanted) {
  document.body.classList.toggle("listing", wanted);
  byId("show-list").setAttribute("aria-pressed", `${wanted}`);
}

function render() {
  const state = trip?.state ?? null;
  document.body.classList.toggle("picking", state !== null);
  document.body.classList.toggle("finished", state?.route.length === 0);
  byId("setup").hidden = state !== null;
  byId("picking").hidden = byId("new-list").hidden = byId("show-list").hidden = state === null;
  byId("progress").textContent = "";
  floors.show(state);
  if (state) showTrip(state, floors.nextFloorName());
  settle(state ? JSON.stringify([state.route[0]?.bin, currentLines(state)]) : "");
}

/** Brings the route and the drawing up to the map's revision. */
async function catchUp() {
  if (!trip && !mapsLoaded) {
    await form.terms.loadMaps();
    mapsLoaded = true;
  }
  const current = trip;
  const { map, profile } = current?.state.terms ?? form.terms.read();
  if (!map) return;
  const { revision } = await call("MapService/GetMap", { map });
  if (current?.isDue(revision)) {
    await current.reroute();
    if (current !== trip) return;
    floors.chosenFloor = null;
    saveTrip(current.state);
    render();
  }
  if (await floors.fetch({ map, profile, revision })) render();
}

/** @param {unknown} error Null if the last sync went well. */
function showSyncResult(error) {
  const isOffline = error instanceof Unavailable;
  if (!isOffline && !byId("offline").hidden) checkForUpgrade();
  byId("offline").hidden = !isOffline;
  const faultBefore = fault;
  fault = error instanceof Error && !isOffline ? error.message : "";
  if (trip) showText("notice", [fault, trip.state.notice].filter(Boolean).join(" "));
  else if (fault || byId("setup-error").textContent === faultBefore) showText("setup-error", fault);
}

async function sync() {
  syncAgain = syncing;
  if (syncing) return;
  syncing = true;
  clearTimeout(syncTimer);
  showSyncResult(await catchUp().then(() => null, (error) => error));
  syncing = false;
  syncTimer = window.setTimeout(sync, syncAgain ? 0 : POLL_MS);
}

/** @param {(current: Trip) => void} move */
function moveTrip(move) {
  if (!trip) return;
  move(trip);
  changed();
}

/** @type {(current: Trip, code: string) => void} */
function pickByScan(current, code) {
  const { state } = current;
  const next = state.route[0]?.bin;
  const isRepeat = byId("moves").hasAttribute("inert") && state.steps.at(-1)?.stop.bin === next;
  if (!next || !isLabelOf(code, next)) state.notice = `You scanned ${code}, which is not ${next ?? "wanted"}.`;
  else if (isRepeat) state.notice = `You scanned ${code} twice. Pick this line too, then scan again.`;
  else current.advance("picked");
}

/** @param {string} code */
async function takeScan(code) {
  // A token may be scanned too, or filled in as fast. Only the server can tell it from a bin.
  const mayBeToken = isAskingForToken() && code !== trip?.state.route[0]?.bin;
  if (mayBeToken && (await acceptsToken(code))) return answerWithToken(code);
  dropDialog.close();
  if (trip) moveTrip((current) => pickByScan(current, code));
  else form.takeScan(code);
}

/** @type {(id: string, act: () => void) => void} */
const onTap = (id, act) => byId(id).addEventListener("click", act);

// The browser's own confirm() would take the Enter of a scan for a yes.
const startAnew = () => (trip?.isUnfinished() ? dropDialog.showModal() : setTrip(null));

onTap("done", () => (trip?.state.route.length === 0 ? startAnew() : moveTrip((current) => current.advance("picked"))));
onTap("skip", () => moveTrip((current) => current.advance("skipped")));
onTap("empty", () => moveTrip((current) => current.advance("empty")));
onTap("undo", () => moveTrip((current) => current.undo()));
onTap("show-list", () => showListInPlaceOfPlan(!document.body.classList.contains("listing")));
onTap("new-list", startAnew);
onTap("drop-no", () => dropDialog.close());
onTap("drop-yes", () => {
  dropDialog.close();
  setTrip(null);
});
onTap("zoom-in", () => floors.view.zoom(1.5));
onTap("zoom-out", () => floors.view.zoom(1 / 1.5));
onTap("zoom-fit", () => floors.view.fit(true));
listenForScans(form.list.box, (code) => (scansDone = scansDone.then(() => takeScan(code))));

// Another tab has moved on, and this one must not save an older place over that.
window.addEventListener("storage", () => {
  trip = restoreTrip();
  render();
});

setTrip(trip);
floors.restore().then(render);
keepPageOffline();
