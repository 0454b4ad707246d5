// The course of a test. The service holds its state, so a reload comes back to the same question.

import { Api, Refusal, sleep } from "./api.js";
import { Microphone } from "./microphone.js";
import * as outbox from "./outbox.js";
import * as view from "./view.js";

const CHECK_S = 10;
const SAMPLE_MS = 3000;
const SPEECH_LEVEL = 0.3; // −42 dB
const POLL_S = 25;
// People press the button as their last word ends.
const TAIL_MS = 300;
const KINDS = {
  reading: ["Read aloud", "Read the text aloud, clearly and at your own pace."],
  multiple_choice: ["Choose and read", "Choose the best option, and read only that one aloud."],
  blank_filling: ["Fill the blank", "Say the whole sentence, with the blank filled."],
  sentence_generation: ["Make a sentence", "Say one sentence. If words are shown, use them all."],
  open_answer: ["Speak freely", "Answer in your own words, and say as much as you can."],
};

const api = new Api(location.hash.replace(/[^\w-]/g, ""), (trouble) =>
  view.problem(trouble ? "The connection is down. Keep this page open: it tries again by itself." : null),
);
let microphone = null;
let unsent = false;
let refusal = null; // why the service did not take the last recording

/** Null if the microphone was lost on the way. */
async function record(seconds, enough, level = () => microphone.level) {
  if (!microphone.working) return null;
  const { done, stop } = microphone.record();
  await view.countdown("Recording", seconds, Promise.race([enough, done]), level);
  view.buttons();
  await sleep(TAIL_MS);
  stop();
  return done;
}

/** Listens until a little after the first sound. Null if there was none. */
async function recordSample() {
  let heard = false;
  let onSound;
  const enough = new Promise((resolve) => (onSound = resolve)).then(() => {
    heard = true;
    return sleep(SAMPLE_MS);
  });
  const sample = await record(CHECK_S, enough, () => {
    const level = microphone.level;
    if (level >= SPEECH_LEVEL) onSound();
    return level;
  });
  return heard ? sample : null;
}

async function checkMicrophone(step) {
  let trouble = microphone && "The microphone stopped working. Nothing is counted against you.";
  for (;;) {
    view.screen(
      "Check your microphone",
      "Find a quiet place. Each question gives you time to prepare, and then records your answer once.",
    );
    view.problem(trouble);
    await view.buttons("Check the microphone");
    try {
      microphone?.close();
      microphone = null;
      microphone = await Microphone.open();
    } catch (error) {
      trouble = error.message;
      continue;
    }
    view.screen("Say a few words", "For example: “Hello, I am ready.” This stays on your device.");
    const sample = await recordSample();
    if (!sample) {
      trouble = "Nothing was heard. See that the microphone is not muted, and speak closer to it.";
      continue;
    }
    view.screen("Your microphone works", "Play the recording. If your voice is clear, go on.");
    view.player(sample);
    trouble = null;
    if ((await view.buttons(step.turn ? "Continue the test" : "Start the test", "Check again")) === 0) return;
  }
}

async function listen(sound) {
  const player = view.player(sound);
  const over = new Promise((resolve) => (player.onended = player.onerror = resolve));
  // Some phones play nothing without a tap.
  await player.play().catch(async (error) => {
    if (error.name !== "NotAllowedError") return;
    await Promise.race([view.buttons("Play the question"), over]);
    if (!player.ended) player.play();
  });
  await Promise.race([view.buttons("Skip the sound"), over]);
}

async function ask(question) {
  const [sound, picture] = await Promise.all([question.audio, question.picture].map((id) => id && api.media(id)));
  view.screen(...KINDS[question.kind]);
  view.question(question, picture);
  if (sound) await listen(sound);
  await view.countdown("Time to prepare", question.preparation_s, view.buttons("Start speaking now"));
  view.player(null);
  return record(question.answer_s, view.buttons("Finish my answer"));
}

async function send(testId, turn, recording) {
  view.screen("Sending your answer", "Keep this page open.");
  unsent = true;
  refusal = null;
  await outbox.keep(testId, turn, recording);
  try {
    await api.answer(turn, recording);
  } catch (error) {
    // After an expired link the recording is kept, for a new link to send.
    if (!(error instanceof Refusal) || error.status === 401) throw error;
    refusal = error.message;
  } finally {
    unsent = false;
  }
  await outbox.forget(testId);
}

async function scored() {
  let step = await api.step();
  if (step.status === "scoring") view.screen("Your answer is saved", "It is being scored. Please wait.");
  while (step.status === "scoring") {
    step = await api.step(POLL_S);
    if (step.status === "scoring") await sleep(500);
  }
  view.place(step);
  return step;
}

async function pause(step) {
  if (step.retry || step.status === "answering") {
    const cause = step.retry === "failed" ? "A fault on our side spoiled it." : "Check for noise around you.";
    view.screen("That answer could not be used", `${cause} It does not count against you.`);
    view.problem(refusal);
    if (await view.buttons("Try the question again", "Check the microphone")) await checkMicrophone(step);
  } else {
    view.screen("Your answer is saved", "Go on when you are ready.");
    await view.buttons("Next question");
  }
}

async function takeTest() {
  let step = await api.step();
  view.place(step);
  const left = await outbox.kept(step.id);
  if (left) await send(step.id, left.turn, left.recording);
  for (step = await scored(); ["ready", "answering"].includes(step.status); step = await scored()) {
    await (microphone?.working ? pause(step) : checkMicrophone(step));
    view.screen("Loading the question");
    const { question } = await api.next();
    const recording = question && (await ask(question));
    if (recording) await send(step.id, question.turn, recording);
  }
  view.screen(step.status === "expired" ? "The time for this test is up" : "You have finished", "Thank you.");
  if (!step.summary) return;
  view.report(step.summary);
  view.printable(await api.report());
}

addEventListener("hashchange", () => location.reload());
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
takeTest()
  .catch((error) => {
    const refused = error instanceof Refusal;
    view.screen(refused ? "This test cannot be opened" : "Something went wrong", refused ? "" : "Reload the page.");
    view.problem(error.message);
  })
  .finally(() => microphone?.close());
