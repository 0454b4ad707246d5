// Keeps a recording in the browser until the service has it, so that a reload does not lose it.
// Where storage is barred, as in some private windows, the upload goes ahead from memory alone.

const STORE = "recordings";

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

async function transact(action) {
  try {
    const opening = indexedDB.open("speakscore");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    const database = await settled(opening);
    const transaction = database.transaction(STORE, "readwrite");
    const request = action(transaction.objectStore(STORE));
    await settled(transaction);
    database.close();
    return request.result;
  } catch (error) {
    console.warn("The browser's storage cannot be used.", error);
  }
}

export async function keep(testId, turn, recording) {
  const bytes = await recording.arrayBuffer();
  await transact((store) => store.put({ turn, bytes }, testId));
}

export async function kept(testId) {
  const entry = await transact((store) => store.get(testId));
  return entry && { turn: entry.turn, recording: new Blob([entry.bytes]) };
}

export const forget = (testId) => transact((store) => store.delete(testId));
