// The microphone: whether it works, and its level.

const WATCH_EVERY_MS = 100;
const REASONS = {
  NotAllowedError: "The browser may not use the microphone. Allow it in the address bar, then try again.",
  NotFoundError: "No microphone was found. Connect one, then try again.",
  NotReadableError: "The microphone is in use by another program. Close that, then try again.",
};

export class Microphone {
  static async open() {
    if (!window.isSecureContext) throw new Error("A browser records only on an https address.");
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
    this.lost = new Promise((resolve) => {
      const timer = setInterval(() => this.working || resolve(clearInterval(timer)), WATCH_EVERY_MS);
    });
  }

  get working() {
    return this.stream.getAudioTracks().some((track) => track.readyState === "live");
  }

  get decibels() {
    const samples = new Float32Array(this.analyser.fftSize);
    this.analyser.getFloatTimeDomainData(samples);
    return 10 * Math.log10(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);
  }

  close() {
    this.stream.getTracks().forEach((track) => track.stop());
    this.context.close();
  }
}
