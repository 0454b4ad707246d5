// Keeps a recording in the browser while it is being made and sent, so that a reload does not lose it.
// Where storage is barred, as in some private windows, it is sent from memory alone.

import { Recording } from "./recording.js";

const STORE = "pieces"; // by [test's id, recording's id, number]

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

let database;
let queue = Promise.resolve();

function open() {
  const opening = indexedDB.open("speakscore-outbox");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  return settled(opening);
}

/** Runs the actions in the order of the calls. `ready` is awaited first, and passed to the action. */
function transact(action, ready) {
  const run = async () => {
    const [opened, value] = await Promise.all([(database ??= open()), ready]);
    const transaction = opened.transaction(STORE, "readwrite");
    const request = action(transaction.objectStore(STORE), value);
    await settled(transaction);
    return request.result;
  };
  return (queue = queue.then(run).catch((error) => console.warn("The browser's storage cannot be used.", error)));
}

const startingWith = (...key) => IDBKeyRange.bound(key, [...key, []]);

/** Keeps each change of a recording, until the function that it returns is called. */
export function keep(testId, turn, recording) {
  const { id, startedAt } = recording;
  const watch = new AbortController();
  let kept = 0;
  let number = 0;
  const save = () => {
    const { audio, state } = recording;
    const key = [testId, id, number++];
    transact((store, bytes) => store.put({ turn, id, startedAt, state, bytes }, key), audio.slice(kept).arrayBuffer());
    kept = audio.size;
  };
  recording.addEventListener("change", save, { signal: watch.signal });
  // The lock tells other tabs that this one is still sending the recording. It goes with the tab.
  navigator.locks.request(id, () => new Promise((resolve) => watch.signal.addEventListener("abort", resolve)));
  return () => watch.abort();
}

/** A recording of the test that a closed or reloaded tab left behind, with its turn. */
export async function leftBehind(testId) {
  const entries = (await transact((store) => store.getAll(startingWith(testId)))) ?? [];
  if (!entries.length) return null;
  const { held } = await navigator.locks.query();
  const last = entries.findLast(({ id }) => !held.some(({ name }) => name === id));
  if (!last) return null;
  const pieces = entries.filter(({ id }) => id === last.id).map(({ bytes }) => bytes);
  const state = last.state === "ended" ? "ended" : "interrupted";
  return { turn: last.turn, recording: new Recording({ ...last, pieces, state }) };
}

/** Forgets a recording that the service took or refused. A whole one that only its link let down waits for a new link. */
export async function settle(testId, recording, refusal) {
  if (refusal && !refusal.code) return; // a proxy's refusal, which may pass
  if (refusal?.status === 401 && recording.state === "ended") return;
  await transact((store) => store.delete(startingWith(testId, recording.id)));
}
