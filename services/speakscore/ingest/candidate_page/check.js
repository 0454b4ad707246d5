// The microphone check.

import { Microphone } from "./microphone.js";
import { Recording } from "./recording.js";
import { sleep } from "./socket.js";
import * as view from "./view.js";

const CHECK_S = 10;
const SAMPLE_MS = 2000;
const SPEECH_DB = -42;

/** Listens until a little after the first sound. Null if there was none. */
async function recordSample(microphone) {
  const recording = Recording.of(microphone);
  let enough;
  let heard = false;
  const early = Promise.race([recording.stopped, new Promise((resolve) => (enough = resolve))]);
  await view.countdown("Recording", CHECK_S, early, () => {
    const { decibels } = microphone;
    if (!heard && decibels >= SPEECH_DB) enough(sleep(SAMPLE_MS));
    heard ||= decibels >= SPEECH_DB;
    return decibels;
  });
  recording.end();
  await recording.stopped;
  return heard && recording.state === "ended" ? recording.audio : null;
}

/** Gives a microphone once the candidate has heard that it works, and has pressed the button `goOn`. */
export async function checkedMicrophone(goOn, trouble) {
  for (let microphone; ; microphone?.close()) {
    view.screen(
      "Check your microphone",
      "Find a quiet place. Each question gives you time to prepare, and then records your answer once.",
    );
    view.problem(trouble);
    await view.buttons(["Check the microphone"]);
    microphone = await Microphone.open().catch((error) => void (trouble = error.message));
    if (!microphone) continue;
    view.screen("Say a few words", "For example: “Hello, I am ready.” This stays on your device.");
    const sample = await recordSample(microphone);
    trouble = sample ? null : "Nothing was heard. See that the microphone is not muted, and speak closer to it.";
    if (!sample) continue;
    view.screen("Your microphone works", "Play the recording. If your voice is clear, go on.");
    view.player(sample);
    if ((await view.buttons([goOn, "Check again"])) === 0) return microphone;
  }
}
