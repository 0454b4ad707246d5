// One question: its preparation time, and the recording of its answer. The service's clock says what is left.

import * as outbox from "./outbox.js";
import { Recording } from "./recording.js";
import { send } from "./sending.js";
import { sleep } from "./socket.js";
import * as view from "./view.js";

// People press the button as their last word ends.
const TAIL_MS = 300;
// A press that was meant to start the answer must not finish it, if the timer started it first.
const LATE_PRESS_MS = 3000;
const DEAD_SIGNAL_DB = -80; // as in records.py
const DEAD_SIGNAL_MS = 2000;
const WAV_HEADER_BYTES = 44;
const KINDS = {
  reading: ["Read aloud", "Read the text aloud, clearly and at your own pace."],
  multiple_choice: ["Choose and read", "Choose the best option, and read only that one aloud."],
  blank_filling: ["Fill the blank", "Say the whole sentence, with the blank filled."],
  sentence_generation: ["Make a sentence", "Say one sentence. If words are shown, use them all."],
  open_answer: ["Speak freely", "Answer in your own words, and say as much as you can."],
};

/** The length of a question's sound. A phone would not tell it before the sound is played. */
async function wavSeconds(sound) {
  const header = new DataView(await sound.slice(0, WAV_HEADER_BYTES).arrayBuffer());
  const bytesPerSecond = header.getUint32(28, true);
  return (sound.size - WAV_HEADER_BYTES) / bytesPerSecond;
}

/** Gives whether the candidate ended the preparation. The sound plays within this time, so pausing it gains none. */
async function prepare(api, microphone, { question, clock }, sound) {
  const soundS = sound ? await wavSeconds(sound) : 0;
  const leftS = soundS + question.preparation_s - clock.elapsed_s;
  api.setClock(question.turn, true);
  if (leftS <= 0) return false;
  view.player(sound, clock.elapsed_s < soundS ? clock.elapsed_s : null);
  const pressed = view.buttons(["Start speaking now"]).then(() => true);
  const early = await view.countdown("Time to prepare", leftS, Promise.race([pressed, microphone.lost]));
  view.player(null);
  return early === true;
}

/** The microphone's level, with a warning on the page while it gives no signal. `onSignal` is told of any. */
function watchedLevel(microphone, onSignal) {
  let signalAt = Date.now();
  let warned = false;
  return () => {
    const { decibels } = microphone;
    if (decibels > DEAD_SIGNAL_DB) {
      signalAt = Date.now();
      onSignal();
    }
    const dead = Date.now() - signalAt > DEAD_SIGNAL_MS;
    if (dead !== warned) view.problem(dead ? "No sound is coming from the microphone. See that it is not muted." : null);
    warned = dead;
    return decibels;
  };
}

/** Records and sends the answer. Gives whether the microphone gave any signal. Throws a Refusal. */
async function answer(api, microphone, { id, question: { turn } }, seconds, lockMs) {
  const recording = Recording.of(microphone);
  const stopKeeping = outbox.keep(id, turn, recording);
  const sent = send(api, turn, recording);
  const stay = (event) => event.preventDefault();
  addEventListener("beforeunload", stay);
  let signal = false;
  let refusal = null;
  try {
    const pressed = view.buttons(["Finish my answer"], lockMs);
    const level = watchedLevel(microphone, () => (signal = true));
    await view.countdown("Recording", seconds, Promise.race([pressed, sent, recording.stopped]), level);
    view.buttons([]);
    await sleep(TAIL_MS);
    recording.end();
    await recording.stopped;
    if (recording.state === "interrupted") api.setClock(turn, false);
    view.screen("Sending your answer", "Keep this page open.");
    await sent;
  } catch (error) {
    refusal = error;
  }
  recording.interrupt();
  await recording.stopped;
  await outbox.settle(id, recording, refusal);
  stopKeeping();
  removeEventListener("beforeunload", stay);
  if (refusal) throw refusal;
  return signal;
}

/** Asks a step's question. Gives false if an answer was recorded without any signal. */
export async function ask(api, microphone, step, advice) {
  const { question, clock } = step;
  const askedAt = Date.now();
  const resumed = clock.phase === "answer";
  const ids = [resumed ? null : question.audio, question.picture];
  const [sound, picture] = await Promise.all(ids.map((id) => id && api.media(id)));
  if (clock.running) clock.elapsed_s += (Date.now() - askedAt) / 1000;
  view.screen(...KINDS[question.kind]);
  view.problem(advice && "This question comes again, because your answer could not be used.", advice);
  view.question(question, picture);
  const pressed = !resumed && (await prepare(api, microphone, step, sound));
  if (!microphone.working) return api.setClock(question.turn, false).then(() => true);
  const seconds = question.answer_s - (resumed ? clock.elapsed_s : 0);
  return answer(api, microphone, step, seconds, pressed ? undefined : LATE_PRESS_MS);
}
