// Sends a recording over the service's WebSocket while it is being made. See docs/streaming.md.

const OPEN_WITHIN_MS = 5000;
const REPLY_WITHIN_MS = 15_000;
const RECONNECTIONS = 3;
const FIRST_PAUSE_MS = 250;

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** An error of the service's that sending the same again would not cure. */
export class Refusal extends Error {
  constructor({ status, code, detail }) {
    super(detail);
    Object.assign(this, { status, code });
  }
}

// A late connection of this same recording can supersede its present one.
export const isTransient = ({ status, code }) => status >= 500 || [408, 429].includes(status) || code === "superseded";

/** One connection. Gives the server's last message, or null if the connection was lost before it. */
function connect(path, token, start, recording, onMessage) {
  const url = new URL(path, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  return new Promise((resolve) => {
    const socket = new WebSocket(url, ["speakscore", token]);
    let sent = null; // bytes, from when the server has said where to go on
    let endSent = false;
    let timer = setTimeout(close, OPEN_WITHIN_MS, null);

    function close(last) {
      clearTimeout(timer);
      recording.removeEventListener("change", send);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
      resolve(last);
    }
    // A network that goes down closes no socket, so silence counts as a lost connection.
    function expectReply() {
      clearTimeout(timer);
      timer = setTimeout(close, REPLY_WITHIN_MS, null);
    }
    function send() {
      if (recording.state === "interrupted") return close(null);
      if (sent === null || endSent) return;
      const { audio } = recording;
      if (audio.size > sent) socket.send(audio.slice(sent));
      sent = audio.size;
      endSent = recording.state === "ended";
      if (endSent) socket.send(JSON.stringify({ type: "end" }));
    }

    recording.addEventListener("change", send);
    socket.onclose = () => close(null);
    socket.onopen = () => {
      expectReply();
      socket.send(JSON.stringify(start()));
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      expectReply();
      onMessage(message);
      if (message.ended || ["ended", "result", "error"].includes(message.type)) return close(message);
      if (message.type !== "accepted") return;
      sent = message.bytes;
      send();
    };
  });
}

/**
 * Streams a recording, and resumes from the last stored byte after a lost connection.
 * `start` gives each connection's first message, and `onMessage` sees the server's.
 * Gives whether the server has ended the answer. If not, the caller must upload it. Throws a Refusal.
 */
export async function stream(path, token, start, recording, onMessage) {
  let stored = null; // until a connection has been accepted
  for (let failures = 0; recording.state !== "interrupted"; failures++) {
    const last = await connect(path, token, start, recording, (message) => {
      if (message.bytes > stored) failures = 0;
      stored = message.bytes ?? stored;
      onMessage(message);
    });
    if (last && last.type !== "error") return true;
    if (last && !isTransient(last.problem)) throw new Refusal(last.problem);
    if (stored === null || failures >= RECONNECTIONS) break;
    await sleep(FIRST_PAUSE_MS * 2 ** failures);
  }
  return false;
}
