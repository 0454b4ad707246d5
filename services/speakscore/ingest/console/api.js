// The console is an ordinary client of the API. Its key lasts as long as the tab.

const KEY = "speakscore-key";

// `caller` is what `v1/me` says of the key. `refused` is set once the service has turned a key down.
export const session = { caller: null, refused: false };

export const hasKey = () => sessionStorage.getItem(KEY) !== null;

export function setKey(key) {
  sessionStorage.setItem(KEY, key.trim());
  Object.assign(session, { caller: null, refused: false });
}

export function forgetKey() {
  sessionStorage.removeItem(KEY);
  session.caller = null;
}

export const hasRole = (...roles) => roles.includes(session.caller?.role);

export async function request(path, { method = "GET", json, body } = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` };
  if (json) headers["Content-Type"] = "application/json";
  const response = await fetch(path, { method, headers, body: json ? JSON.stringify(json) : body }).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  if (response.ok) return response;
  if (response.status === 401 && hasKey()) {
    forgetKey();
    session.refused = true;
    dispatchEvent(new Event("keyrefused"));
  }
  const refusal = await response.json().catch(() => ({}));
  const error = new Error(refusal.detail ?? `The service answered ${response.status}.`);
  throw Object.assign(error, { status: response.status, code: refusal.code });
}

export const get = async (path) => (await request(path)).json();

// The reply's JSON, or null where it has none.
export async function send(method, path, json) {
  const response = await request(path, { method, json });
  return response.status === 204 ? null : response.json();
}

export const getFile = async (path) => (await request(path)).blob();

// An address for a file that needs the key. It lasts until the page is left.
export const fileUrl = (path, signal) => getFile(path).then((blob) => blobUrl(blob, signal));

export function blobUrl(blob, signal) {
  signal.throwIfAborted();
  const url = URL.createObjectURL(blob);
  signal.addEventListener("abort", () => URL.revokeObjectURL(url));
  return url;
}

export const query = (parameters) =>
  new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));

export const answerPath = (id) => `v1/responses/${encodeURIComponent(id)}`;
