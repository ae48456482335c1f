// The service worker that lets the picker page load without a connection. It lies outside picker/
// because a worker controls only the addresses in its own folder.
//
// It keeps one release's files, and nothing else: calls, and the tokens in them, pass it by. Each
// load asks the server for the page first, and takes the other files from the cache only if they
// are of the same release as that page.

/** @typedef {Event & {waitUntil(work: Promise<unknown>): void}} LifeEvent */
/** @typedef {Event & {request: Request, respondWith(response: Promise<Response>): void}} RequestEvent */

// embed.cmake fills these in.
const VERSION = "@PAGES_VERSION@";
const FILES = "@PICKER_FILES@".split(" ").map((name) => new URL(name, location.href).href);

const PAGE = new URL("picker", location.href).href;
const CACHE_PREFIX = "signpost.picker.";
const CACHE = CACHE_PREFIX + VERSION;
// At the edge of the Wi-Fi, a request hangs instead of failing.
const PATIENCE_MS = 3000;

// The types of a worker's globals cannot be loaded beside those of a page's.
const worker = /** @type {any} */ (self);
let isPageOfAnotherRelease = false;

/** @param {Response} page */
const isOfThisRelease = async (page) => (await page.clone().text()).includes(VERSION);

/** @param {string} address */
const kept = (address) => caches.match(address, { cacheName: CACHE });

async function keepFiles() {
  const cache = await caches.open(CACHE);
  await cache.addAll([PAGE, ...FILES]);
  const page = await cache.match(PAGE);
  if (!page || !(await isOfThisRelease(page))) throw new Error("the server was upgraded meanwhile");
  await worker.skipWaiting();
}

async function takeOver() {
  const old = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
  for (const client of await worker.clients.matchAll()) client.postMessage(VERSION);
}

/** @param {Request} request */
async function loadPage(request) {
  const fetched = fetch(request).then(async (page) => ({ page, isCurrent: await isOfThisRelease(page) }));
  /** @type {Promise<null>} */
  const timeUp = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, null));
  const fresh = await Promise.race([fetched.catch(() => null), timeUp]);
  // A proxy answers with 5xx for a server that is down.
  if (fresh && fresh.page.status < 500) {
    isPageOfAnotherRelease = !fresh.isCurrent;
    return fresh.page;
  }
  isPageOfAnotherRelease = false;
  return (await kept(PAGE)) ?? (await fetched).page;
}

/** @param {Request} request */
async function loadFile(request) {
  return (isPageOfAnotherRelease ? undefined : await kept(request.url)) ?? fetch(request);
}

worker.addEventListener("install", (/** @type {LifeEvent} */ event) => event.waitUntil(keepFiles()));
worker.addEventListener("activate", (/** @type {LifeEvent} */ event) => event.waitUntil(takeOver()));
worker.addEventListener("fetch", (/** @type {RequestEvent} */ event) => {
  const { request } = event;
  if (request.mode === "navigate" && request.url.split(/[?#]/)[0] === PAGE) event.respondWith(loadPage(request));
  else if (request.method === "GET" && FILES.includes(request.url)) event.respondWith(loadFile(request));
});
