// Has picker_worker.js keep the page for when there is no connection. Browsers allow that only over
// HTTPS and on localhost; elsewhere this does nothing.
import { byId } from "../dom.js";

const CACHE_PREFIX = "signpost.picker.";
const RETRY_MS = 5000;

/** @type {ServiceWorkerContainer | undefined} */
const workers = navigator.serviceWorker;

export function keepPageOffline() {
  workers?.register("picker_worker.js", { scope: "picker" }).catch(() => undefined);
  // A browser may skip its own check, or fold it into one that began while the server was away.
  const timer = window.setInterval(async () => {
    if (!workers || (await caches.has(CACHE_PREFIX + byId("version", HTMLMetaElement).content))) clearInterval(timer);
    else checkForUpgrade();
  }, RETRY_MS);
  // A worker announces its version when it takes over. The trip is stored, so a reload loses nothing.
  workers?.addEventListener("message", ({ data }) => {
    if (data !== byId("version", HTMLMetaElement).content) location.reload();
  });
}

/** A server that was away may have come back as another release. */
export function checkForUpgrade() {
  workers?.getRegistration().then((registration) => registration?.update()).catch(() => undefined);
}
