import { agreementPage } from "./agreement.js";
import { answerPage } from "./answer.js";
import { answersPage } from "./answers.js";
import { forgetKey, get, hasKey, session, setKey } from "./api.js";
import { candidatePage, candidatesPage } from "./candidates.js";
import { card, field, form, h, note, problem } from "./dom.js";
import { driftPage } from "./drift.js";
import { overviewPage } from "./overview.js";
import { ratersPage } from "./raters.js";
import { reviewPage } from "./review.js";
import { pageDrawn } from "./status.js";
import { testPage, testsPage } from "./tests.js";
import { tryPage } from "./try.js";

const READERS = ["full", "read"];
const RATERS = [...READERS, "rater"];
// `draw` takes the page's parameters, `again` (which draws it anew, after a delay in ms) and a signal that it was left.
// A page with a `title` is in the menu, and a role starts at its first.
const PAGES = [
  { name: "overview", title: "Overview", draw: overviewPage, roles: READERS },
  { name: "drift", title: "Drift", draw: driftPage, roles: READERS },
  { name: "agreement", title: "Agreement", draw: agreementPage, roles: READERS },
  { name: "raters", title: "Raters", draw: ratersPage, roles: READERS },
  { name: "answers", title: "Answers", draw: answersPage, roles: READERS },
  { name: "tests", title: "Tests", draw: testsPage, roles: READERS },
  { name: "candidates", title: "Candidates", draw: candidatesPage, roles: READERS },
  { name: "review", title: "Review", draw: reviewPage, roles: RATERS },
  { name: "try", title: "Try it", draw: tryPage, roles: ["full"] },
  { name: "answer", draw: answerPage, roles: RATERS },
  { name: "test", draw: testPage, roles: READERS },
  { name: "candidate", draw: candidatePage, roles: READERS },
];
const RETRY_MS = 5000;
const FOCUSABLE = "a[href], button, input, select, textarea, summary, audio";
let visit = new AbortController();
let drawnHash = null;

function signInPage() {
  const signIn = (data) => {
    setKey(data.get("key"));
    return show();
  };
  return h("div", { class: "narrow" },
    card("Sign in",
      session.refused && problem(new Error("This key is not valid: it is mistyped, revoked or past its end. Ask for a new one.")),
      form({}, signIn,
        field("API key", h("input", { name: "key", type: "password", required: true, pattern: "[ -~]+" })),
        h("button", {}, "Sign in")),
      note("speakscore serve prints the key when it starts, and speakscore keys add makes one for a rater.")));
}

// Replaces a node's content, and gives the focus to the control that takes the place of the one that had it.
function redraw(node, content) {
  const focused = document.activeElement;
  const identity = (control) => `${control.tagName} ${control.getAttribute("href") ?? control.getAttribute("name") ?? control.textContent}`;
  const twins = () => [...node.querySelectorAll(FOCUSABLE)].filter((control) => identity(control) === identity(focused));
  const place = twins().indexOf(focused);
  node.replaceChildren(...content);
  twins()[place]?.focus({ preventScroll: true });
}

// Opens and closes the sections of a page that is drawn again as the user had them.
function keepSections(node, content) {
  const summaries = (root) => [...root.querySelectorAll("details > summary")];
  const before = summaries(node);
  summaries(content).forEach((summary, index) => {
    if (before[index]?.textContent === summary.textContent) summary.parentNode.open = before[index].parentNode.open;
  });
}

function drawHeader(pages, current) {
  const { tenant, rater } = session.caller ?? {};
  document.body.classList.toggle("signed-out", !hasKey());
  document.querySelector("#sign-out").textContent = tenant ? `Sign out ${rater ?? `of ${tenant}`}` : "Sign out";
  redraw(document.querySelector("nav"), pages.filter(({ title }) => title).map(({ name, title }) =>
    h("a", { href: `#/${name}`, "aria-current": name === current?.name && "page" }, title)));
}

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  if (location.hash.startsWith("#key=")) {
    setKey(decodeURIComponent(location.hash.slice("#key=".length)));
    history.replaceState(null, "", "#/");
  }
  const [path, search] = location.hash.slice(2).split("?");
  const again = (delay = 0) => setTimeout(() => signal.aborted || show(), delay);
  let pages = [], page, content;
  try {
    if (hasKey()) {
      session.caller ??= await get("v1/me");
      pages = PAGES.filter(({ roles }) => roles.includes(session.caller.role));
      page = pages.find(({ name }) => name === path) ?? pages[0];
      content = page
        ? await page.draw(Object.fromEntries(new URLSearchParams(search)), again, signal)
        : problem(new Error("This key can only send answers. The console needs one that can read or rate."));
    }
  } catch (error) {
    content = problem(error);
    if (!(error.status < 500)) again(RETRY_MS);
  }
  if (signal.aborted) return;
  drawHeader(pages, page);
  const main = document.querySelector("main");
  const drawn = h("div", { class: `page ${page?.name ?? ""}` }, hasKey() ? content : signInPage());
  if (drawnHash === location.hash) keepSections(main, drawn);
  drawnHash = location.hash;
  redraw(main, [drawn]);
  pageDrawn(hasKey() && page?.name, ["answer", "try"].includes(page?.name) ? null : show);
}

addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
addEventListener("keyrefused", show);
document.querySelector("#sign-out").addEventListener("click", () => {
  forgetKey();
  show();
});
show();
