// Requests to the service. One that fails for a passing reason is repeated until it gets through.

import { Refusal, isTransient, sleep } from "./socket.js";

const LONGEST_PAUSE_MS = 8000;
const TIME_LIMIT_MS = 45_000;
const SLOWEST_BYTES_PER_MS = 4;

export class Api {
  /** `onTrouble` is told when the service goes out of reach, and when it is back. */
  constructor(token, onTrouble) {
    this.token = token;
    this.onTrouble = onTrouble;
    this.clockSet = Promise.resolve();
  }

  step = (waitS = 0) => this.request("GET", `step?wait=${waitS}`);
  next = () => this.request("POST", "next");
  report = () => this.request("GET", "report", { read: "blob" });
  media = (id) => this.request("GET", `media/${id}`, { read: "blob", limitMs: 5 * TIME_LIMIT_MS });
  closeAnswer = (turn) => this.request("POST", `answers/${turn}/close`);

  /** Runs or pauses a turn's clock. The calls reach the service in their order. */
  setClock(turn, running) {
    const request = () => this.request("PUT", `clock/${turn}?running=${running}`);
    this.clockSet = this.clockSet.then(request).catch(() => {}); // the next step tells of any refusal
    return this.clockSet;
  }

  upload(turn, fields, audio) {
    const limitMs = TIME_LIMIT_MS + audio.size / SLOWEST_BYTES_PER_MS;
    return this.request("POST", `answers/${turn}/audio?${new URLSearchParams(fields)}`, { body: audio, limitMs });
  }

  async request(method, path, options = {}) {
    for (let pauseMs = 500; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      const outcome = await this.attempt(method, path, options);
      this.onTrouble(outcome === null);
      if (outcome instanceof Refusal) throw outcome;
      if (outcome) return outcome;
      // The jitter keeps a hall of candidates from all coming back at once.
      await sleep(pauseMs * (0.5 + Math.random()));
    }
  }

  /** The reply's body, a Refusal, or null where another attempt may succeed. */
  async attempt(method, path, { body, read = "json", limitMs = TIME_LIMIT_MS }) {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), limitMs);
    try {
      const headers = { Authorization: `Bearer ${this.token}` };
      const reply = await fetch(`take/api/${path}`, { method, body, headers, signal: abort.signal });
      if (reply.ok) return await reply[read]();
      const told = await reply.json().catch(() => ({}));
      const problem = { detail: `The request was refused (${reply.status}).`, ...told, status: reply.status };
      return isTransient(problem) ? null : new Refusal(problem);
    } catch {
      return null;
    } finally {
      clearTimeout(timer);
    }
  }
}
