// The microphone: its level, and recordings in whatever format the browser makes.

const QUIETEST_DB = -60;
const REASONS = {
  NotAllowedError: "The browser may not use the microphone. Allow it in the address bar, then try again.",
  NotFoundError: "No microphone was found. Connect one, then try again.",
  NotReadableError: "The microphone is in use by another program. Close that, then try again.",
};

export class Microphone {
  static async open() {
    if (!window.isSecureContext) throw new Error("A browser records only on an https address. Tell the organiser.");
    if (!window.MediaRecorder) throw new Error("This browser cannot record. Open the link in a newer one.");
    // Made before the permission prompt, while the press of the button still lets it start.
    const context = new AudioContext();
    try {
      // Noise suppression and echo cancellation cut into speech sounds, which are what is scored.
      const audio = { channelCount: 1, echoCancellation: false, noiseSuppression: false, autoGainControl: true };
      return new Microphone(await navigator.mediaDevices.getUserMedia({ audio }), context);
    } catch (error) {
      context.close();
      throw new Error(REASONS[error.name] ?? `The microphone cannot be opened: ${error.message}`);
    }
  }

  constructor(stream, context) {
    this.stream = stream;
    this.context = context;
    this.analyser = context.createAnalyser();
    this.source = context.createMediaStreamSource(stream);
    this.source.connect(this.analyser);
    context.resume();
  }

  get working() {
    return this.stream.getAudioTracks().some((track) => track.readyState === "live");
  }

  /** From 0 for silence to 1 for full scale, evenly in decibels. */
  get level() {
    const samples = new Float32Array(this.analyser.fftSize);
    this.analyser.getFloatTimeDomainData(samples);
    const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
    return Math.max(0, 1 - (10 * Math.log10(power)) / QUIETEST_DB);
  }

  /** `done` gives the recording after `stop`, or null as soon as the microphone is lost. */
  record() {
    const recorder = new MediaRecorder(this.stream, { audioBitsPerSecond: 64_000 });
    const parts = [];
    let stopped = false;
    recorder.ondataavailable = (event) => parts.push(event.data);
    const done = new Promise((resolve) => {
      recorder.onstop = () => resolve(stopped ? new Blob(parts, { type: parts[0]?.type }) : null);
    });
    recorder.start();
    const stop = () => {
      stopped = this.working;
      if (recorder.state !== "inactive") recorder.stop();
    };
    return { done, stop };
  }

  close() {
    this.stream.getTracks().forEach((track) => track.stop());
    this.context.close();
  }
}
