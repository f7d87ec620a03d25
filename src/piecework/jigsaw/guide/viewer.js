// A picture on a canvas that can be dragged, pinched, scrolled and tapped.

const TAP_SLOP_PX = 8;
const CLOSEST_SIDES_ACROSS = 2;
const MARGIN_SIDES = 0.8; // Room for the marks on a piece at the edge.
const WHEEL_ZOOM_PER_PX = 0.002;

export class Viewer {
  /** `decorate` draws over the picture, in its pixels. `onTap` is given a point in them. */
  constructor(canvas, { decorate, onTap }) {
    Object.assign(this, { canvas, decorate, onTap, pointers: new Map(), view: null, sheet: null });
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

  show(sheet) {
    if (sheet === this.sheet) return;
    this.sheet = sheet;
    this.image = new Image();
    this.image.onload = () => this.redraw();
    this.image.src = sheet.url;
    this.showAll();
  }

  showAll() {
    this.view = { x: 0, y: 0, scale: 0 };
    this.redraw();
  }

  /** Centre on a point, at a size on the screen for a piece's side if one is given. */
  focus({ x, y }, sidePx) {
    this.view = { x, y, scale: sidePx ? sidePx / this.sheet.side : this.view.scale };
    this.redraw();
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
    return { x, y, scale, left: x - width / scale / 2, top: y - height / scale / 2 };
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.sheet && this.image.complete && this.canvas.clientHeight) this.#draw();
    });
  }

  #draw() {
    const { scale, left, top } = this.framing;
    const zoom = scale * devicePixelRatio;
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
    const pen = this.canvas.getContext("2d");
    pen.setTransform(zoom, 0, 0, zoom, -left * zoom, -top * zoom);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(this.image, 0, 0);
    this.decorate(pen, 1 / scale);
    this.canvas.dataset.framing = JSON.stringify({ scale, left, top });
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

export function distance(first, second) {
  return Math.hypot(first.x - second.x, first.y - second.y);
}

/** Return the path and the middle of an outline that is given as x, y, x, y... */
export function shapeOf(outline) {
  const path = new Path2D();
  const middle = { x: 0, y: 0 };
  for (let index = 0; index < outline.length; index += 2) {
    path.lineTo(outline[index], outline[index + 1]);
    middle.x += (2 * outline[index]) / outline.length;
    middle.y += (2 * outline[index + 1]) / outline.length;
  }
  path.closePath();
  return { path, ...middle };
}
