// A picture on a canvas that can be dragged, pinched, scrolled and tapped.
import { outline } from "./drawing.js";
import { distance } from "./geometry.js";

const TAP_SLOP_PX = 8;
const CLOSEST_SIDES_ACROSS = 2;
const MARGIN_SIDES = 0.8; // Room for the marks on a piece at the edge.
const MARKS_PX = 20; // The same, on the screen.
const MAP_PX = 64;
const LEAST_ZOOM_IN = 2;
const WHEEL_ZOOM_PER_PX = 0.002;

const loadedImages = new Map();

/** Return the one image that has an address. Once it is loaded, it needs no connection. */
export function imageAt(url) {
  if (!loadedImages.has(url)) {
    const image = Object.assign(new Image(), { src: url, onerror: () => loadedImages.delete(url) });
    loadedImages.set(url, image);
  }
  return loadedImages.get(url);
}

/** Load these images, and let go of all others. */
export function keepImages(urls) {
  [...loadedImages.keys()].filter((url) => !urls.includes(url)).forEach((url) => loadedImages.delete(url));
  urls.forEach(imageAt);
}

function shrunk(image, zoom) {
  const [width, height] = [image.naturalWidth, image.naturalHeight].map((length) => Math.ceil(zoom * length));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(image, 0, 0, width, height);
  return canvas;
}

export class Viewer {
  #thumbnail = null;

  /**
   * `decorate` draws over the picture, in its pixels, and is told which box of them shows. `onTap` is given a point in them.
   * `onDrawn` is told whether all of the picture shows.
   */
  constructor(canvas, { decorate, onTap, onDrawn }) {
    Object.assign(this, { canvas, decorate, onTap, onDrawn, pointers: new Map(), view: null, sheet: null });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoom(Math.exp(-event.deltaY * WHEEL_ZOOM_PER_PX), event.offsetX, event.offsetY);
    }, { passive: false });
  }

  /** Return whether it is a new picture, which starts whole. With a path for `mapClip`, the map shows only what is inside it. */
  show(sheet, mapClip = null) {
    const isNew = sheet.url !== this.sheet?.url;
    if (isNew) {
      this.#thumbnail = null;
      this.showAll();
    }
    Object.assign(this, { sheet, mapClip });
    this.image = imageAt(sheet.url);
    if (!this.image.complete) this.image.addEventListener("load", () => this.redraw(), { once: true });
    this.redraw();
    return isNew;
  }

  showAll() {
    this.view = { x: 0, y: 0, scale: 0 };
    this.redraw();
  }

  /** Return the most that a piece's side can be on the screen, if all of a box is to show. */
  sideToFit({ width, height }) {
    const { clientWidth, clientHeight } = this.canvas;
    return this.sheet.side * Math.min((clientWidth - 2 * MARKS_PX) / width, (clientHeight - 2 * MARKS_PX) / height);
  }

  /** Centre on a box, with a piece's side at `sidePx` on the screen, or less if the box needs it. */
  focus(box, sidePx) {
    const scale = Math.min(sidePx, this.sideToFit(box)) / this.sheet.side;
    this.view = { x: box.left + box.width / 2, y: box.top + box.height / 2, scale };
    this.redraw();
  }

  /** As `focus`, but plainly closer than now, even if some of the box is then out of view. */
  zoomIn(box, sidePx) {
    const leastScale = LEAST_ZOOM_IN * this.framing.scale;
    this.focus(box, sidePx);
    this.view.scale = Math.max(this.view.scale, leastScale);
  }

  get showsAll() {
    const { left, top, width, height } = this.framing;
    return left <= 0 && top <= 0 && left + width >= this.sheet.width && top + height >= this.sheet.height;
  }

  /** The view as it is drawn: never smaller than the canvas needs, and never off the picture. */
  get framing() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const margin = MARGIN_SIDES * this.sheet.side;
    const whole = Math.min(width / (this.sheet.width + 2 * margin), height / (this.sheet.height + 2 * margin));
    const scale = Math.max(whole, Math.min(this.view.scale, width / CLOSEST_SIDES_ACROSS / this.sheet.side));
    const within = (centre, seen, length) => {
      const play = Math.max(length / 2 + margin - seen / 2, 0);
      return length / 2 + Math.min(Math.max(centre - length / 2, -play), play);
    };
    const x = within(this.view.x, width / scale, this.sheet.width);
    const y = within(this.view.y, height / scale, this.sheet.height);
    return { x, y, scale, left: x - width / scale / 2, top: y - height / scale / 2, width: width / scale, height: height / scale };
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.sheet && this.canvas.clientHeight) this.#draw();
    });
  }

  #draw() {
    const { framing } = this;
    const { scale, left, top } = framing;
    const zoom = scale * devicePixelRatio;
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
    const pen = this.canvas.getContext("2d");
    pen.setTransform(zoom, 0, 0, zoom, -left * zoom, -top * zoom);
    pen.imageSmoothingQuality = "high";
    if (!this.image.complete || !this.image.naturalWidth) return;
    pen.drawImage(this.image, 0, 0);
    this.decorate(pen, 1 / scale, framing);
    if (framing.width * framing.height < (this.sheet.width * this.sheet.height) / 2) this.#drawMap(pen, framing);
    this.canvas.dataset.framing = JSON.stringify({ scale, left, top });
    this.onDrawn(this.showsAll);
  }

  /** Show in a corner which part of the picture this is. */
  #drawMap(pen, { left, top, width, height }) {
    const zoom = MAP_PX / Math.max(this.sheet.width, this.sheet.height);
    pen.setTransform(new DOMMatrix().scale(devicePixelRatio).translate(4, 4).scale(zoom));
    const whole = new Path2D();
    whole.rect(0, 0, this.sheet.width, this.sheet.height);
    Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#fff", lineWidth: 4 / zoom });
    pen.fill(whole);
    pen.stroke(whole);
    pen.clip(whole);
    pen.save();
    if (this.mapClip) pen.clip(this.mapClip);
    this.#thumbnail ??= shrunk(this.image, zoom * devicePixelRatio); // Shrinking it for every frame would be slow.
    pen.drawImage(this.#thumbnail, 0, 0, this.sheet.width, this.sheet.height);
    pen.restore();
    const inView = new Path2D();
    inView.rect(left, top, width, height);
    outline(pen, inView, 1 / zoom, false);
  }

  #press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    this.travelPx = this.pointers.size > 1 ? Infinity : 0;
  }

  #move(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = { x: event.offsetX, y: event.offsetY };
    const other = [...this.pointers.values()].find((each) => each !== before);
    this.pointers.set(event.pointerId, now);
    this.travelPx += distance(before, now);
    if (other) return this.#zoom(distance(now, other) / Math.max(distance(before, other), 1), other.x, other.y);
    const { x, y, scale } = this.framing;
    this.view = { x: x - (now.x - before.x) / scale, y: y - (now.y - before.y) / scale, scale };
    this.redraw();
  }

  #release(event) {
    if (!this.pointers.delete(event.pointerId) || this.travelPx > TAP_SLOP_PX) return;
    const { scale, left, top } = this.framing;
    this.onTap({ x: left + event.offsetX / scale, y: top + event.offsetY / scale });
  }

  #zoom(factor, screenX, screenY) {
    const before = this.framing;
    this.view.scale = before.scale * factor;
    const { scale } = this.framing;
    const shift = 1 / before.scale - 1 / scale;
    const x = before.x + (screenX - this.canvas.clientWidth / 2) * shift;
    const y = before.y + (screenY - this.canvas.clientHeight / 2) * shift;
    this.view = { x, y, scale };
    this.redraw();
  }
}
