// Requests to the service. One that fails for a passing reason is repeated until it gets through.

const LONGEST_PAUSE_MS = 15_000;
const TIME_LIMIT_MS = 45_000;
const SLOWEST_BYTES_PER_MS = 4;

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Api {
  /** `onTrouble` is told when the service goes out of reach, and when it is back. */
  constructor(token, onTrouble) {
    this.token = token;
    this.onTrouble = onTrouble;
  }

  step = (waitS = 0) => this.request("GET", `step?wait=${waitS}`);
  next = () => this.request("POST", "next");
  report = () => this.request("GET", "report", { read: "blob" });
  media = (id) => this.request("GET", `media/${id}`, { read: "blob", limitMs: 5 * TIME_LIMIT_MS });

  answer(turn, recording) {
    const body = new FormData();
    body.append("audio", recording, "answer");
    const limitMs = TIME_LIMIT_MS + recording.size / SLOWEST_BYTES_PER_MS;
    return this.request("POST", `answers/${turn}`, { body, limitMs });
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
      if (reply.status >= 500 || reply.status === 408 || reply.status === 429) return null;
      const problem = await reply.json().catch(() => ({ detail: `The request was refused (${reply.status}).` }));
      return new Refusal(reply.status, problem.detail);
    } catch {
      return null;
    } finally {
      clearTimeout(timer);
    }
  }
}
