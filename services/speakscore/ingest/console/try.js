import { request } from "./api.js";
import { card, field, form, h, heading, note, problem } from "./dom.js";
import { answerLink } from "./links.js";

export function tryPage(_, __, signal) {
  let recording, recorder, opening;
  const chosen = h("p", { role: "status" }, "Drop a recording here");
  const preview = h("audio", { controls: true, hidden: true });
  const send = h("button", { disabled: true }, "Score");

  const choose = (blob, name) => {
    recording = blob;
    URL.revokeObjectURL(preview.src);
    Object.assign(preview, { src: URL.createObjectURL(blob), hidden: false });
    chosen.replaceChildren(name);
    send.disabled = false;
  };
  const chooseFile = ([file]) => file && choose(file, file.name);

  async function startRecording() {
    if (!navigator.mediaDevices) throw new Error("Browsers record only over HTTPS or on localhost. Choose a file.");
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
      throw new Error(`The microphone could not be opened: ${error.message}`);
    });
    const release = () => stream.getTracks().forEach((track) => track.stop());
    if (signal.aborted) return release();
    signal.addEventListener("abort", release);
    recorder = new MediaRecorder(stream);
    recorder.addEventListener("dataavailable", ({ data }) => {
      release();
      record.textContent = "Record again";
      choose(data, "Your recording");
    });
    recorder.start();
    send.disabled = true;
    record.textContent = "Stop";
    chosen.replaceChildren(h("span", { class: "recording" }, "Recording"));
  }
  // The second click of a double click, or one while the microphone opens, would start or stop a recording unseen.
  async function toggle({ detail: clicks }) {
    if (opening || clicks > 1) return;
    if (recorder?.state === "recording") return recorder.stop();
    opening = true;
    await startRecording().catch((error) => chosen.replaceChildren(problem(error)));
    opening = false;
  }
  const record = h("button", { type: "button", class: "quiet", onclick: toggle }, "Record");
  const picker = h("input", { type: "file", hidden: true, onchange: () => chooseFile(picker.files) });

  const score = async (data) => {
    const body = new FormData();
    body.append("audio", recording);
    for (const [name, value] of data) {
      for (const part of name === "samples" ? value.split("\n") : [value]) if (part.trim()) body.append(name, part.trim());
    }
    const { id } = await (await request("v1/responses", { method: "POST", body })).json();
    location.hash = answerLink(id);
  };
  const ondrop = (event) => {
    event.preventDefault();
    chooseFile(event.dataTransfer.files);
  };
  return h("div", { class: "narrow page" },
    heading("Score a recording"),
    card(null,
      form({}, score,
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
        send),
      note("The recording is stored and counted like any other answer.")));
}
