// The audio of one run of a MediaRecorder, which grows while it is being sent.

const SLICE_MS = 250;

export class Recording extends EventTarget {
  /** `state` is "running", then "ended" if the speaker finished, or "interrupted" if the recorder was lost. */
  constructor({ id = crypto.randomUUID(), startedAt = Date.now(), pieces = [], state = "running" } = {}) {
    super();
    Object.assign(this, { id, startedAt, pieces, state });
  }

  /** Records a microphone until `end()`, in whatever format the browser makes. */
  static of(microphone) {
    const recording = new Recording();
    const recorder = new MediaRecorder(microphone.stream, { audioBitsPerSecond: 64_000 });
    let ending = false;
    recorder.ondataavailable = ({ data }) => {
      if (!data.size) return;
      recording.pieces.push(data);
      recording.dispatchEvent(new Event("change"));
    };
    recording.stopped = new Promise((resolve) => {
      recorder.onstop = () => {
        recording.state = ending ? "ended" : "interrupted";
        recording.dispatchEvent(new Event("change"));
        resolve();
      };
    });
    const stop = (ended) => {
      if (recorder.state === "inactive") return;
      ending = ended;
      recorder.stop();
    };
    recording.end = () => stop(true);
    recording.interrupt = () => stop(false);
    recorder.start(SLICE_MS);
    return recording;
  }

  /** All the audio so far. */
  get audio() {
    return new Blob(this.pieces, { type: this.pieces[0]?.type });
  }
}
