// Keeps what is too large for localStorage: the floor plan, and a list of many carts.
// A browser may refuse, and the page then does without them after a reload.

const STORE = "values";

/** @type {(request: IDBRequest) => Promise<any>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {Promise<IDBDatabase> | undefined} One connection, so that writes stay in order. */
let database;

/** @param {IDBTransactionMode} mode */
async function openStore(mode) {
  if (!database) {
    const request = indexedDB.open("signpost.picker", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    database = resultOf(request);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

/** @type {(key: string) => Promise<any>} Undefined if there is none. */
export const loadLarge = (key) => openStore("readonly").then((store) => resultOf(store.get(key))).catch(() => undefined);

/** @type {(key: string, value: unknown) => Promise<void>} */
export const saveLarge = (key, value) => openStore("readwrite").then((store) => resultOf(store.put(value, key))).catch(() => undefined);
