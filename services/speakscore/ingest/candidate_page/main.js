// The course of a test, as a state machine. The service holds the state, and sends it as a step.
// `stateOf` picks the state for a step. A state shows it, acts, and returns the service's next step.

import { Api } from "./api.js";
import { ask } from "./asking.js";
import { checkedMicrophone } from "./check.js";
import { Microphone } from "./microphone.js";
import * as outbox from "./outbox.js";
import { upload } from "./sending.js";
import { Refusal, sleep } from "./socket.js";
import * as view from "./view.js";

const POLL_S = 25;
const PAUSE_MS = 1000;
const ADVICE = {
  no_signal: "No sound came from the microphone. See that it is not muted.",
  too_quiet: "It was too quiet. Speak up, or move closer to the microphone.",
  clipped: "It was too loud. Move a little away from the microphone.",
  too_noisy: "There was too much noise. Find a quieter place.",
  failed: "A fault on our side spoiled it.",
};
const INTERRUPTED = "The recording was interrupted. What arrived is kept, and a person will review it.";

const api = new Api(location.hash.replace(/[^\w-]/g, ""), view.connection);
const sentAgain = new Set(); // recordings from the outbox, each of which is tried once
let microphone = null;

const advice = (code) => code && (ADVICE[code] ?? "The recording did not arrive whole.");
const answerLeftS = ({ clock }) => clock.answer_s - clock.elapsed_s;

async function stateOf(step) {
  const left = await outbox.leftBehind(step.id);
  if (left && !sentAgain.has(left.recording.id)) return () => sendLeftBehind(step, left);
  if (step.stop_reason || step.link_expired) return over;
  if (step.status === "scoring") return waitForScore;
  if (step.recording_elsewhere) return waitForOtherTab;
  if (step.clock?.phase === "answer" && answerLeftS(step) < 1) return closeAnswer;
  if (step.question && microphone?.working) return askQuestion;
  if (step.clock?.running) return resume;
  return step.status === "ready" && step.turn ? betweenQuestions : checkMicrophone;
}

async function sendLeftBehind(step, { turn, recording }) {
  view.screen("Sending your answer", "Keep this page open.");
  sentAgain.add(recording.id);
  const refusal = await upload(api, turn, recording).catch((error) => error);
  await outbox.settle(step.id, recording, refusal);
  // Of an unfinished recording, the step says what was kept.
  if (refusal && recording.state === "ended") throw refusal;
  return api.step();
}

async function checkMicrophone(step) {
  const lost = microphone && !microphone.working;
  microphone?.close();
  microphone = await checkedMicrophone(
    step.turn ? "Continue the test" : "Start the test",
    lost && "The microphone stopped working. Your time is paused, and what you said is kept.",
  );
  return nextQuestion();
}

function nextQuestion() {
  view.screen("Loading the question");
  return api.next();
}

async function askQuestion(step) {
  const hadSignal = await ask(api, microphone, step, advice(step.repeated_for));
  await api.clockSet;
  return api.step(hadSignal ? 0 : POLL_S); // without a signal, the verdict is worth waiting for
}

/** The clock is running, so the microphone is opened without a check. */
async function resume(step) {
  const answering = step.clock.phase === "answer";
  if (answering) view.screen("Your answer was interrupted", "What you said is kept. Go on from there, in the time that is left.");
  else view.screen("Your question is waiting", "Its preparation time is running.");
  for (;;) {
    const pressed = view.buttons([answering ? "Continue my answer" : "Continue the test"]).then(() => true);
    if (!(await (answering ? view.countdown("Time left", answerLeftS(step), pressed) : pressed))) return api.step();
    try {
      microphone?.close();
      microphone = await Microphone.open();
      return await nextQuestion();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      microphone = null;
      view.problem(error.message);
      step = await api.step();
      if (!step.clock?.running) return step;
    }
  }
}

const closeAnswer = (step) => api.closeAnswer(step.turn);

async function waitForOtherTab() {
  view.screen("This question is open in another tab", "It is being answered there. Go on in that tab, or close it to go on here.");
  for (;;) {
    await sleep(PAUSE_MS);
    const step = await api.step();
    if (!step.recording_elsewhere) return step;
  }
}

/** The first step that `changed` holds for, or null once nothing is being scored or `signal` has aborted. */
async function scored(step, changed, signal) {
  while (step.being_scored && !signal?.aborted) {
    const [next] = await Promise.all([api.step(POLL_S), sleep(PAUSE_MS / 4)]);
    if (changed((step = next))) return step;
  }
  return null;
}

async function waitForScore(step) {
  view.screen("Your recording has arrived", "It is being scored. Please wait.");
  view.problem(step.interrupted && INTERRUPTED);
  return (await scored(step, ({ status, link_expired }) => status !== "scoring" || link_expired)) ?? api.step();
}

async function betweenQuestions(step) {
  const fault = step.retry ?? step.left_out_for;
  if (step.retry) view.screen("An answer could not be used", "It does not count against you. The question comes again.");
  else if (fault) view.screen("That answer could not be used", "There are no more tries for the question, so it is left out.");
  else view.screen("Your answer is saved", "Go on when you are ready.");
  view.problem(advice(fault) ?? (step.interrupted && INTERRUPTED));
  const labels = [step.retry ? "Try the question again" : "Next question", ...(fault ? ["Check the microphone"] : [])];
  // On a fixed form the score is still to come, and may turn out to be a fault.
  const watch = new AbortController();
  const pressed = view.buttons(labels);
  const news = scored(step, ({ retry, status }) => retry !== step.retry || status !== "ready", watch.signal);
  const outcome = await Promise.race([pressed, news.then((next) => next ?? pressed)]);
  watch.abort();
  if (typeof outcome !== "number") return outcome;
  return outcome === 0 && microphone?.working ? nextQuestion() : checkMicrophone(step);
}

async function over(step) {
  if (step.stop_reason === "technical") {
    view.screen("Technical faults stopped the test", "Too many answers could not be used. Tell the organiser, who can reopen the test.");
  } else if (step.status === "finished" || step.done === step.max_items) {
    view.screen("You have finished", step.link_expired ? "This link has expired, so ask the organiser for your result." : "Thank you.");
  } else if (await outbox.leftBehind(step.id)) {
    view.screen("The time for this test is up", "Your last answer came too late. A new link will send it, if you open it in this browser.");
  } else {
    const kept = "What you said is saved. To go on, ask the organiser for a new link.";
    view.screen("The time for this test is up", step.done ? kept : "This link has expired. Ask for a new one.");
  }
  if (step.left_out_for) view.problem("Your last answer could not be used.", advice(step.left_out_for));
  else view.problem(step.interrupted && INTERRUPTED);
  if (!step.summary) return null;
  view.report(step.summary);
  view.printable(await api.report());
  return null;
}

/** The service did not take a recording, or a request. The test goes on from where the service says it is. */
async function refused(error) {
  if (!(error instanceof Refusal) || error.code === "unauthorised") throw error;
  if (error.code !== "link_expired") {
    view.screen(error.code === "other_tab" ? "This question was answered in another tab" : "That could not be saved");
    view.problem(error.message);
    await view.buttons(["Continue here"]);
  }
  return api.step();
}

async function takeTest() {
  for (let step = await api.step(); step; ) {
    view.place(step);
    const state = await stateOf(step);
    step = await state(step).catch(refused);
  }
}

addEventListener("hashchange", () => location.reload());
takeTest()
  .catch((error) => {
    if (error instanceof Refusal) view.screen("This link does not work");
    else view.screen("Something went wrong", "Reload the page.");
    view.problem(error.message);
  })
  .finally(() => microphone?.close());
