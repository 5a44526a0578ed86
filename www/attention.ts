/** The live monitor's sound, and a screen that stays on while it or any long work runs. */

const PITCH = 880;
const BEEPS_PER_SECOND = 2;
const LOUDNESS = 0.12;

let volume: GainNode | undefined;
let wakeLock: Promise<WakeLockSentinel | undefined> | undefined;

/** The beat is made by the audio thread, which a hidden tab does not throttle. */
function startSiren(): GainNode {
  const context = new AudioContext();
  const [tone, beat] = [new OscillatorNode(context, { frequency: PITCH }), new OscillatorNode(context, { type: "square", frequency: BEEPS_PER_SECOND })];
  const [gate, volume] = [new GainNode(context), new GainNode(context, { gain: 0 })];
  beat.connect(gate.gain);
  tone.connect(gate).connect(volume).connect(context.destination);
  [tone, beat].forEach((oscillator) => oscillator.start());
  return volume;
}

function keepAwake(): void {
  if (!document.hidden && "wakeLock" in navigator) wakeLock = navigator.wakeLock.request().catch(() => undefined);
}

export const attention = {
  sound(isOn: boolean): void {
    if (!isOn && !volume) return;
    volume ??= startSiren();
    volume.gain.value = isOn ? LOUDNESS : 0;
    const context = volume.context as AudioContext;
    void (isOn ? context.resume() : context.suspend());
  },
  /** The browser takes the lock back whenever the tab is hidden. */
  stayAwake(isOn: boolean): void {
    void wakeLock?.then((lock) => lock?.release());
    document.removeEventListener("visibilitychange", keepAwake);
    if (!isOn) return;
    document.addEventListener("visibilitychange", keepAwake);
    keepAwake();
  },
};
