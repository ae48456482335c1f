// The picker page: ties the form, the trip and the floor plan together, and follows the map.
import { byId, makeButton, showText } from "../dom.js";
import { FloorView } from "../floor_view.js";
import { call, Unavailable } from "../gateway.js";
import { Scene } from "../scene.js";
import { SetupForm } from "./setup_form.js";
import { Trip } from "./trip.js";
import { showTrip } from "./trip_panel.js";

const POLL_MS = 1000;
// A tap this soon after the next bin has changed was meant for the one before.
const SETTLE_MS = 500;
const MOST_MARKED = 20;
// A scanner types much faster than this; anything slower is a stray key.
const SCAN_GAP_MS = 300;

const view = new FloorView(byId("canvas", HTMLCanvasElement));
const form = new SetupForm(setTrip, sync);
let trip = Trip.restore();
/** @type {{key: string, scene: Scene} | null} */
let drawn = null;
/** @type {number | null} Null while the floor follows the route. */
let chosenFloor = null;
let mapsLoaded = false;
let syncing = false;
let timer = 0;
let shown = { next: "", timer: 0 };

/** @param {Trip | null} next */
function setTrip(next) {
  trip = next;
  mapsLoaded = false;
  view.fit(false);
  changed();
  if (!trip) byId("list").focus();
}

function changed() {
  chosenFloor = null;
  Trip.save(trip);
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

function render() {
  byId("setup").hidden = trip !== null;
  byId("picking").hidden = byId("new-list").hidden = trip === null;
  byId("progress").textContent = "";
  if (trip) showTrip(trip.state);
  settle(JSON.stringify(trip?.state.route[0]?.picks) ?? "");

  const { route = [], steps = [] } = trip?.state ?? {};
  const stretches = route.map(({ picks, leg }, index) => ({ positions: leg?.positions ?? [], mark: picks.length > 0 && index < MOST_MARKED ? `${steps.length + index + 1}` : "" }));
  const scene = drawn?.scene ?? null;
  const goal = stretches[0]?.positions.slice(-1)[0];
  const floor = scene ? Math.min(chosenFloor ?? (goal ? scene.flatten(goal).floor : view.floor), scene.floors.length - 1) : 0;
  view.show(scene, floor, stretches);
  const buttons = (scene?.floors ?? []).map(({ name }, index) => {
    const button = makeButton(name, () => {
      chosenFloor = index;
      render();
    });
    button.setAttribute("aria-pressed", `${index === floor}`);
    return button;
  });
  byId("floors").replaceChildren(...(buttons.length > 1 ? buttons : []));
  if (trip && scene && buttons.length > 1 && goal) byId("next-caption").append(` · ${scene.floors[scene.flatten(goal).floor].name}`);
}

/** Brings the route and the drawing up to the map's revision. */
async function catchUp() {
  if (!trip && !mapsLoaded) {
    await form.loadMaps();
    mapsLoaded = form.fields.map.value !== "";
  }
  const { map, profile } = trip?.state.terms ?? { map: form.fields.map.value, profile: form.fields.profile.value };
  if (!map) return;
  const { revision } = await call("MapService/GetMap", { map });
  const key = JSON.stringify([map, profile, revision]);
  if (trip?.isDue(revision)) {
    await trip.reroute();
    chosenFloor = null;
    Trip.save(trip);
    render();
  }
  if (drawn?.key !== key) {
    drawn = { key, scene: new Scene(await call("PathService/GetDrawing", { map, profile })) };
    render();
  }
}

async function sync() {
  if (syncing) return;
  syncing = true;
  clearTimeout(timer);
  try {
    await catchUp();
    byId("offline").hidden = true;
    if (trip) showText("notice", trip.state.notice);
  } catch (error) {
    byId("offline").hidden = !(error instanceof Unavailable);
    if (!(error instanceof Unavailable)) showText(trip ? "notice" : "setup-error", error instanceof Error ? error.message : `${error}`);
  }
  syncing = false;
  timer = window.setTimeout(sync, POLL_MS);
}

/**
 * @param {string} id
 * @param {() => void} act
 */
function onTap(id, act) {
  byId(id).addEventListener("click", (event) => {
    // Otherwise the Enter of the next scan would press it again.
    if (event.detail > 0) byId(id).blur();
    act();
  });
}

/** @param {(current: Trip) => void} move */
function moveTrip(move) {
  if (!trip) return;
  move(trip);
  changed();
}

/** @param {string} code */
function onScan(code) {
  moveTrip((current) => {
    const { route, picks, terms } = current.state;
    const next = route[0] && (picks[route[0].picks[0]]?.bin ?? terms.end);
    if (code === next) current.advance(true);
    else current.state.notice = `You scanned ${code}, which is not ${next ?? "wanted"}.`;
  });
}

let scan = { code: "", time: 0 };
document.addEventListener("keydown", (event) => {
  if (!trip || event.ctrlKey || event.metaKey) return;
  if (event.timeStamp - scan.time > SCAN_GAP_MS) scan.code = "";
  if (event.key.length === 1) scan = { code: scan.code + event.key, time: event.timeStamp };
  if ((event.key !== "Enter" && event.key !== "Tab") || scan.code.trim() === "") return;
  event.preventDefault();
  onScan(scan.code.trim());
  scan.code = "";
});

function startAnew() {
  const unfinished = trip && (trip.state.blocked.length > 0 || trip.state.route.some((stop) => stop.picks.length > 0));
  if (!unfinished || confirm("Drop the rest of this list?")) setTrip(null);
}

onTap("done", () => (trip?.state.route.length === 0 ? startAnew() : moveTrip((current) => current.advance(true))));
onTap("skip", () => moveTrip((current) => current.advance(false)));
onTap("undo", () => moveTrip((current) => current.undo()));
onTap("new-list", startAnew);
onTap("zoom-in", () => view.zoom(1.5));
onTap("zoom-out", () => view.zoom(1 / 1.5));
onTap("zoom-fit", () => view.fit(true));

// Another tab has moved on, and this one must not save an older place over that.
window.addEventListener("storage", () => {
  trip = Trip.restore();
  render();
});

setTrip(trip);
