// Keeps the chosen files, the form and the finished reports in this browser's IndexedDB.

const STORE_NAMES = ["uploads", "form", "summaries", "payloads", "reviews"];

const awaitRequest = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

// If the browser refuses storage, each method calls `onError` and returns an empty result.
class BrowserStorage {
  #database;
  #onError;

  constructor(onError) {
    this.#onError = onError;
    this.#database = Promise.try(() => {
      const request = indexedDB.open("naql");
      request.onupgradeneeded = () => STORE_NAMES.forEach((name) => request.result.createObjectStore(name));
      return awaitRequest(request);
    });
  }

  async #read(storeName, createRequest) {
    try {
      return await awaitRequest(
        createRequest((await this.#database).transaction(storeName).objectStore(storeName)),
      );
    } catch {
      this.#onError();
    }
  }

  getValue(storeName, key) {
    return this.#read(storeName, (store) => store.get(key));
  }

  // Returns the values in the order of their keys.
  async listValues(storeName) {
    return (await this.#read(storeName, (store) => store.getAll())) ?? [];
  }

  // Calls `changeStores` with the object stores by name, in one transaction. Returns whether it committed.
  async update(changeStores) {
    try {
      const transaction = (await this.#database).transaction(STORE_NAMES, "readwrite");
      changeStores(Object.fromEntries(STORE_NAMES.map((name) => [name, transaction.objectStore(name)])));
      // Without an explicit commit, a reload right after the change would abort the transaction.
      transaction.commit();
      await new Promise((resolve, reject) =>
        Object.assign(transaction, { oncomplete: resolve, onabort: reject }),
      );
      return true;
    } catch {
      this.#onError();
      return false;
    }
  }
}

// Returns a key that sorts by creation time and is unique across tabs.
const createKey = (() => {
  const tabId = Math.random().toString(36).slice(2, 8);
  let count = 0;
  return () => `${Date.now()}-${String(count++).padStart(7, "0")}-${tabId}`;
})();
