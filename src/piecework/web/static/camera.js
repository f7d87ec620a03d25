// The guide's Camera button: a live view in place of the photo, or a still photo where the browser allows no more.
import { ringPiece } from "/guide-code/drawing.js";
import { distance, leastBy, shapeOf } from "/guide-code/geometry.js";
import { actions, button, counted, dialog, h, picker } from "./dom.js";
import { Finder } from "./finder.js";
import { findPieces } from "./puzzle-work.js";
import { call, puzzlePath } from "./server.js";

const WANTED_VIDEO = { facingMode: "environment", width: { ideal: 1920 }, height: { ideal: 1080 } };
const RING_RADIUS = 1.3; // In radii of the piece.
const REFUSALS = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it in this site's settings, or take a photo.",
  NotFoundError: "This device has no camera that the browser can use. Choose a photo instead.",
};

export const addCamera = (root, guide, id, complain) => new Camera(root, guide, id, complain);

class Camera {
  constructor(root, guide, id, complain) {
    Object.assign(this, { root, guide, id, complain, state: guide.state });
    this.video = h("video", { muted: true, playsInline: true });
    this.overlay = h("canvas", { id: "rings", role: "img", ariaLabel: "The camera's view, with the piece circled", onclick: (event) => this.#tap(event) });
    this.words = h("span.camera-words", { role: "status" });
    this.toggle = button("Camera", () => (this.finder ? this.#stop() : this.#start()), ".small");
    root.querySelector("#photo").after(h("div.camera", {}, this.video, this.overlay));
    root.querySelector("#photo-zoom").before(this.words, this.toggle);
    addEventListener("pagehide", () => this.#stop());

    const found = new URLSearchParams(location.search).get("found");
    if (found) call("GET", `jobs/${encodeURIComponent(found)}`).then((job) => this.#showStill(job), complain);
  }

  async #start() {
    if (!navigator.mediaDevices) return this.#offerStill(aboutSecurity());
    if (this.isStarting) return;
    this.isStarting = true;
    try {
      this.video.srcObject = await navigator.mediaDevices.getUserMedia({ video: WANTED_VIDEO });
      this.#show(true, "Reading the puzzle…");
      await this.video.play();
      this.finder = new Finder(this.video, puzzlePath(this.id), {
        crop: () => this.#crop(),
        isWanted: (name) => this.guide.scene.rings?.some((piece) => piece.name === name),
        onFrame: () => this.#drawRings(),
        onAnswer: (error) => this.#answered(error),
      });
    } catch (error) {
      this.#stop();
      this.#offerStill(h("p", {}, REFUSALS[error.name] ?? "The camera did not start. Close other programs that use it, or take a photo."));
    }
    this.isStarting = false;
  }

  #stop() {
    this.finder?.stop();
    this.video.srcObject?.getTracks().forEach((track) => track.stop());
    this.finder = this.video.srcObject = null;
    this.#show(false, "");
  }

  #show(isOn, words) {
    this.root.classList.toggle("filming", isOn);
    this.toggle.ariaPressed = isOn;
    this.words.textContent = words;
    this.state.update({ isCameraOn: isOn });
  }

  /** The video fills its pane, so only its middle shows. */
  #crop() {
    const { videoWidth, videoHeight, clientWidth, clientHeight } = this.video;
    const zoom = Math.max(clientWidth / videoWidth, clientHeight / videoHeight);
    const [width, height] = [clientWidth / zoom, clientHeight / zoom];
    return { left: (videoWidth - width) / 2, top: (videoHeight - height) / 2, width, height };
  }

  #answered(error) {
    const { state, finder: { seen, otherCount }, guide: { scene } } = this;
    const pieces = seen.map(({ name }) => state.puzzle.byName.get(name)).filter(Boolean);
    const held = pieces.length === 1 && !otherCount && pieces[0];
    if (error) this.words.textContent = error.message;
    else if (!pieces.length) this.words.textContent = otherCount ? "Not recognised. Hold still, or come closer." : "No piece in view.";
    else if (!scene.rings?.length || scene.rings.some((piece) => pieces.includes(piece))) this.words.textContent = `${counted(pieces.length, "piece")} recognised.`;
    else this.words.textContent = held ? `This is ${held.name}. Tap it for its place.` : `Not among these ${pieces.length}. Move on.`;
    if (!error && held && state.mode === "look-up" && state.lookedUp !== held) state.lookUp(held);
  }

  #drawRings() {
    const { overlay, state, guide: { scene } } = this;
    const { clientWidth: width, clientHeight: height } = overlay;
    Object.assign(overlay, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = overlay.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const rings = this.finder?.tracked ?? [];
    for (const { name, x, y, radius, turnDeg } of rings) {
      const piece = state.puzzle.byName.get(name);
      ringPiece(pen, { x: x * width, y: y * width }, RING_RADIUS * radius * width, 1, {
        isChief: !scene.chosen || piece === scene.chosen,
        turnDeg: piece === scene.chosen && piece.hasPlace ? turnDeg : null,
        label: scene.labels?.get(piece),
      });
    }
    overlay.dispatchEvent(new CustomEvent("rings", { detail: rings }));
  }

  #tap({ offsetX, offsetY }) {
    const point = { x: offsetX / this.overlay.clientWidth, y: offsetY / this.overlay.clientWidth };
    const nearest = leastBy(this.finder?.trackAll() ?? [], (piece) => distance(piece, point));
    if (nearest && distance(nearest, point) < RING_RADIUS * nearest.radius) this.guide.tap("photo", this.state.puzzle.byName.get(nearest.name));
  }

  #offerStill(why) {
    const find = ([file]) => {
      asking.close();
      findPieces(this.id, file).then((job) => job && this.#showStill(job), this.complain);
    };
    const asking = dialog("Find pieces with the camera",
      why,
      h("div.choices", {}, picker("Use a still photo", find)),
      actions(button("Close", null, ".closes")),
    );
  }

  #showStill({ result: { sheet, pieces, others } }) {
    const title = `New photo: ${pieces.length} found${others.length ? `, ${others.length} not known` : ""}`;
    const shapes = new Map(pieces.map(({ name, outline, turn_deg }) => [name, { ...shapeOf(outline), turn_deg }]));
    this.state.update({ still: { title, sheet, pieces: shapes, unknown: others.map(shapeOf) } });
  }
}

function aboutSecurity() {
  const { securePort } = document.body.dataset;
  const secure = Object.assign(new URL(location.href), { protocol: "https:" });
  secure.port = securePort;
  return [
    h("p", {}, "A browser gives live video only to a secure page. piecework has one, but your computer made its certificate, so the browser will warn that the connection is not private. For this address, that is expected."),
    h("p", {}, "On an iPhone, choose “Show Details” and then “visit this website”. On Android, choose “Advanced” and then “Proceed”."),
    securePort && h("div.choices", {}, h("a.button.primary", { href: secure }, "Open the secure page")),
  ];
}
