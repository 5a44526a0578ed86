/** A camera, a shared window or a playing file, which hands a worker its newest frame whenever that asks. */

/** A frame, and when it reached the page, in seconds on the page's clock. */
export interface Arrival {
  frame: VideoFrame;
  arrived: number;
}

declare const MediaStreamTrackProcessor:
  | (new (options: { track: MediaStreamTrack; maxBufferSize: number }) => { readable: ReadableStream<VideoFrame> })
  | undefined;

/** Plenty for every model. More would only take longer to reduce. */
const WANTED = { width: { ideal: 1280 }, frameRate: { ideal: 30 } };

class Feed {
  readonly video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, disablePictureInPicture: true });
  /** For the worker. */
  readonly port: MessagePort;
  readonly name: string;
  /** Settles when no more frames will come: with `true` at the end of a file or a stream, and `false` on a fault. */
  readonly ended: Promise<boolean>;
  private readonly own: MessagePort;
  private readonly track?: MediaStreamTrack;
  private newest?: Arrival;
  private lastTimestamp?: number;
  private asked = 0;
  private answered = 0;

  private constructor(source: MediaStream | Blob) {
    ({ port1: this.own, port2: this.port } = new MessageChannel());
    if (source instanceof Blob) this.video.src = URL.createObjectURL(source);
    else [this.video.srcObject, this.track] = [source, source.getVideoTracks()[0]];
    this.name = this.track?.label ?? "";
    this.ended = new Promise((resolve) => {
      (this.track ?? this.video).addEventListener("ended", () => resolve(true));
      this.video.addEventListener("error", () => resolve(false));
    });
    // A player pauses when it leaves the page, as on a change of language.
    this.video.onpause = (): void => void (this.video.ended || this.video.play().catch(() => undefined));
    // A track's own frames keep coming while the tab is hidden. Without them, the player is looked at.
    const isPushed = this.track && typeof MediaStreamTrackProcessor !== "undefined";
    this.own.onmessage = ({ data }: MessageEvent<number>): void => {
      this.asked = data;
      if (!isPushed) this.look();
      this.answer();
    };
    if (isPushed) void this.follow(new MediaStreamTrackProcessor({ track: this.track, maxBufferSize: 1 }).readable).catch(() => undefined);
    else this.lookAtEachFrame();
  }

  static async open(source: MediaStream | Blob): Promise<Feed> {
    const feed = new Feed(source);
    // A stream's player starts only with its first frame, which may never come.
    const playing = feed.video.play().then(() => feed.video.videoWidth > 0, () => false);
    if (source instanceof Blob && !(await playing)) {
      feed.close();
      throw new DOMException("", "NotSupportedError");
    }
    return feed;
  }

  private async follow(frames: ReadableStream<VideoFrame>): Promise<void> {
    for await (const frame of frames) this.keep(frame);
  }

  private lookAtEachFrame(): void {
    this.video.requestVideoFrameCallback(() => {
      this.look();
      this.lookAtEachFrame();
    });
  }

  private look(): void {
    if (this.video.readyState < HTMLMediaElement.HAVE_CURRENT_DATA) return;
    const frame = new VideoFrame(this.video);
    if (frame.timestamp === this.lastTimestamp) return frame.close();
    this.lastTimestamp = frame.timestamp;
    this.keep(frame);
  }

  /** Drops the frame before it, if the worker was too busy to take that. */
  private keep(frame: VideoFrame): void {
    this.newest?.frame.close();
    this.newest = { frame, arrived: performance.now() / 1000 };
    this.answer();
  }

  private answer(): void {
    if (!this.newest || this.asked <= this.answered) return;
    this.own.postMessage(this.newest, [this.newest.frame]);
    [this.answered, this.newest] = [this.asked, undefined];
  }

  close(): void {
    this.video.onpause = null;
    this.track?.stop();
    this.own.close();
    this.newest?.frame.close();
    URL.revokeObjectURL(this.video.src);
    this.video.removeAttribute("src");
    this.video.srcObject = null;
    this.video.load();
  }
}

/** Each camera's id and name. Both are empty until the user has allowed a camera. */
async function cameras(): Promise<[string, string][]> {
  const devices = "mediaDevices" in navigator ? await navigator.mediaDevices.enumerateDevices() : [];
  return devices.filter(({ kind, deviceId }) => kind === "videoinput" && deviceId).map(({ deviceId, label }) => [deviceId, label]);
}

export const feeds = {
  cameras,
  camera: async (id: string): Promise<Feed> =>
    Feed.open(await navigator.mediaDevices.getUserMedia({ video: { ...WANTED, deviceId: id ? { exact: id } : undefined } })),
  window: async (): Promise<Feed> => Feed.open(await navigator.mediaDevices.getDisplayMedia({ video: { displaySurface: "window", frameRate: WANTED.frameRate } })),
  file: (file: Blob): Promise<Feed> => ("VideoFrame" in globalThis ? Feed.open(file) : Promise.reject(new TypeError())),
};
