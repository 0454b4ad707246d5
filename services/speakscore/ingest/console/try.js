import { answerPath, request, send } from "./api.js";
import { card, field, form, h, heading, note, problem } from "./dom.js";
import { answerLink } from "./links.js";
import { Microphone } from "./microphone.js";
import { Recording } from "./recording.js";
import { stream } from "./socket.js";

// The form's fields that are filled in, as the API takes them.
function givenFields(data) {
  const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
  const read = { samples: lines, answer_s: Number };
  const filled = [...data].filter(([, value]) => value.trim());
  return Object.fromEntries(filled.map(([name, value]) => [name, read[name]?.(value) ?? value.trim()]));
}

async function upload(audio, fields) {
  const body = new FormData();
  body.append("audio", audio);
  for (const [name, value] of Object.entries(fields)) for (const part of [value].flat()) body.append(name, part);
  return (await (await request("v1/responses", { method: "POST", body })).json()).id;
}

// Gives the answer's id, or null if the recording was interrupted. Without the socket, it is uploaded whole.
async function streamOrUpload(recording, fields, onTranscript) {
  const { token } = await send("POST", "v1/stream-tokens", fields);
  let id = null;
  const start = () => (id ? { resume: id } : {});
  const onMessage = (message) => {
    id = message.id ?? id;
    if (message.transcript) onTranscript(message.transcript);
  };
  if (await stream("v1/responses/stream", token, start, recording, onMessage)) return id;
  await recording.stopped;
  const whole = recording.state === "ended" ? await upload(recording.audio, fields) : null;
  // A key that may not erase leaves the streamed part, which is then scored with a flag.
  if (id) await send("DELETE", answerPath(id)).catch(() => {});
  return whole;
}

export function tryPage(_, __, signal) {
  let file, recording, busy;
  const chosen = h("p", { role: "status" }, "Drop a recording here");
  const preview = h("audio", { controls: true, hidden: true });
  const score = h("button", { disabled: true }, "Score");

  const choose = (blob, name) => {
    file = blob;
    URL.revokeObjectURL(preview.src);
    Object.assign(preview, { src: URL.createObjectURL(blob), hidden: false });
    chosen.replaceChildren(name);
    score.disabled = false;
  };
  const chooseFile = ([file]) => file && choose(file, file.name);

  const show = (id) => signal.aborted || (location.hash = answerLink(id));

  // The answer is scored while it is spoken, so the fields are read when the recording starts.
  async function recordAndScore() {
    const fields = givenFields(new FormData(sheet));
    const microphone = await Microphone.open();
    if (signal.aborted) return microphone.close();
    const heard = h("span", { class: "note" });
    const made = (recording = Recording.of(microphone));
    signal.addEventListener("abort", made.interrupt);
    lock(true);
    record.textContent = "Stop and score";
    chosen.replaceChildren(h("span", { class: "recording" }, "Recording"), " ", heard);
    made.stopped.then(() => microphone.close());
    try {
      const id = await streamOrUpload(made, fields, (transcript) => (heard.textContent = transcript));
      if (!id) throw new Error("The microphone stopped working.");
      show(id);
    } catch (error) {
      made.interrupt();
      await made.stopped;
      if (made.audio.size) choose(made.audio, "Your recording"); // to send again with Score
      throw error;
    } finally {
      lock(false);
      record.textContent = "Record";
    }
  }
  function lock(locked) {
    for (const control of sheet.elements) control.disabled = locked && control !== record;
    score.disabled = locked || !file;
  }
  // The second click of a double click, or one while the microphone opens, would start or stop a recording unseen.
  async function toggle({ detail: clicks }) {
    if (clicks > 1) return;
    if (recording?.state === "running") {
      chosen.replaceChildren("Scoring your recording…");
      return recording.end();
    }
    if (busy) return;
    busy = true;
    await recordAndScore().catch((error) => chosen.replaceChildren(problem(error)));
    busy = false;
  }
  const record = h("button", { type: "button", class: "quiet", onclick: toggle }, "Record");
  const picker = h("input", { type: "file", hidden: true, onchange: () => chooseFile(picker.files) });

  const ondrop = (event) => {
    event.preventDefault();
    if (!busy) chooseFile(event.dataTransfer.files);
  };
  const sheet = form({}, async (data) => show(await upload(file, givenFields(data))),
    h("div", { class: "drop", ondragover: (event) => event.preventDefault(), ondrop },
      chosen, preview, picker,
      h("div", {}, record, " ",
        h("button", { type: "button", class: "quiet", onclick: () => picker.click() }, "Choose a file"))),
    field("Text that was read (empty for an open answer)", h("textarea", { name: "text", rows: 2 })),
    field("Prompt that was answered (optional)", h("input", { name: "prompt" })),
    h("details", {}, h("summary", {}, "More about an open answer"),
      h("div", { class: "page" },
        field("Topic, if the prompt does not name it", h("input", { name: "topic" })),
        field("Sample answers, one on each line", h("textarea", { name: "samples", rows: 3 })),
        field("Seconds allowed",
          h("input", { name: "answer_s", type: "number", min: 1, max: 3600, placeholder: "the recording's length" })))),
    h("div", { class: "grid halves" },
      field("Language", h("input", { name: "language", placeholder: "en" })),
      field("Model", h("input", { name: "model", placeholder: "the live one" }))),
    score);
  return h("div", { class: "narrow page" },
    heading("Score a recording"),
    card(null, sheet),
    note("A recording is scored while you speak, so fill in its text or prompt first. It is stored and counted like any other answer."));
}
