// Gets an answer's audio to the service: over the WebSocket, or else by uploading it in pieces.

import { sleep, stream } from "./socket.js";

const UPLOAD_EVERY_MS = 1000;
const MAX_UPLOAD_BYTES = 2 ** 19; // a proxy's usual limit is twice this

// The service dates the answer's clock by this, since the first request can be late.
const identity = (recording) => ({
  recorder: recording.id,
  age_s: Math.max(0, (Date.now() - recording.startedAt) / 1000),
});

/** Uploads what the service lacks of a recording, from `offset`, until it stops or the service ends it. */
export async function upload(api, turn, recording, offset = 0) {
  for (;;) {
    const { audio, state } = recording;
    const piece = audio.slice(offset, offset + MAX_UPLOAD_BYTES);
    const caughtUp = offset + piece.size >= audio.size;
    const { ended } = await api.upload(turn, { ...identity(recording), offset, state: caughtUp ? state : "running" }, piece);
    offset += piece.size;
    if (ended || (caughtUp && state !== "running")) return;
    if (caughtUp) await Promise.race([sleep(UPLOAD_EVERY_MS), recording.stopped]);
  }
}

/** Sends a recording as it is made, until the service has all of it. Throws a Refusal. */
export async function send(api, turn, recording) {
  let stored = 0;
  const path = `take/api/answers/${turn}/stream`;
  const note = ({ bytes }) => (stored = bytes ?? stored);
  if (await stream(path, api.token, () => identity(recording), recording, note)) return;
  await upload(api, turn, recording, stored);
}
