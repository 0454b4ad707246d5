import { agreementPage } from "./agreement.js";
import { answerPage } from "./answer.js";
import { answersPage, reviewPage } from "./answers.js";
import { forgetKey, get, hasKey, setKey } from "./api.js";
import { card, field, form, h, note, problem } from "./dom.js";
import { driftPage } from "./drift.js";
import { overviewPage } from "./overview.js";
import { tryPage } from "./try.js";

// A page takes its parameters, `again` (which draws it anew, after a delay in ms) and a signal that it was left.
const PAGES = new Map(Object.entries({
  overview: overviewPage,
  drift: driftPage,
  agreement: agreementPage,
  answers: answersPage,
  answer: answerPage,
  review: reviewPage,
  try: tryPage,
}));
const RETRY_MS = 5000;
let visit = new AbortController();

function signInPage() {
  const signIn = async (data) => {
    setKey(data.get("key"));
    named = false;
    await get("v1/responses?limit=1");
    await show();
  };
  return h("div", { class: "narrow" },
    card("Sign in",
      form({}, signIn,
        field("API key", h("input", { name: "key", type: "password", required: true, pattern: "[ -~]+" })),
        h("button", {}, "Sign in")),
      note("speakscore serve prints the key when it starts. The console shows that key's tenant.")));
}

let named = false;

async function nameTenant() {
  if (!hasKey() || named) return;
  const { tenant } = await get("v1/activity").catch(() => ({}));
  named = Boolean(tenant);
  document.querySelector("#sign-out").textContent = named ? `Sign out of ${tenant}` : "Sign out";
}

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  if (location.hash.startsWith("#key=")) {
    setKey(decodeURIComponent(location.hash.slice("#key=".length)));
    named = false;
    history.replaceState(null, "", "#/overview");
  }
  const [path, search] = location.hash.slice(2).split("?");
  const name = PAGES.has(path) ? path : "overview";
  const again = (delay = 0) => setTimeout(() => signal.aborted || show(), delay);
  let content;
  try {
    content = hasKey() && (await PAGES.get(name)(Object.fromEntries(new URLSearchParams(search)), again, signal));
  } catch (error) {
    content = problem(error);
    if (hasKey()) again(RETRY_MS);
  }
  if (signal.aborted) return;
  nameTenant();
  document.body.classList.toggle("signed-out", !hasKey());
  document.querySelector("main").replaceChildren(h("div", { class: `page ${name}` }, hasKey() ? content : signInPage()));
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
}

addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
document.querySelector("#sign-out").addEventListener("click", () => {
  forgetKey();
  show();
});
show();
