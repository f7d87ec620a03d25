// Marks on a picture. `pixel` is the length there of one pixel of the screen, so marks keep their size at any zoom.

const MARK = "#ff2d87";
const INK = "#1d1d21";
const VEIL = "rgb(236 232 224 / 0.8)";

export function ring({ x, y }, radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/** A white edge keeps the mark visible on any print. */
export function outline(pen, path, pixel) {
  pen.lineJoin = "round";
  for (const [colour, widthPx] of [["#fff", 6], [MARK, 3]]) {
    pen.strokeStyle = colour;
    pen.lineWidth = widthPx * pixel;
    pen.stroke(path);
  }
}

/** Fade the picture, but for the pieces that are laid. */
export function veilAllBut(pen, image, { width, height, side }, shapes) {
  const laid = new Path2D();
  shapes.forEach(({ path }) => laid.addPath(path));
  pen.save();
  pen.fillStyle = VEIL;
  pen.fillRect(0, 0, width, height);
  Object.assign(pen, { strokeStyle: INK, lineWidth: side / 25, lineJoin: "round" });
  pen.stroke(laid);
  pen.clip(laid);
  pen.drawImage(image, 0, 0);
  pen.restore();
}

/** Fade a piece that has left the photo. */
export function veil(pen, { path }) {
  pen.fillStyle = VEIL;
  pen.fill(path);
}

export function tag(pen, { x, y }, text, paper, pixel) {
  pen.save();
  pen.translate(x, y);
  pen.scale(pixel, pixel);
  pen.font = "600 12px system-ui, sans-serif";
  const width = Math.max(pen.measureText(text).width + 8, 18);
  pen.fillStyle = paper;
  pen.beginPath();
  pen.roundRect(-width / 2, -9, width, 18, 9);
  pen.fill();
  Object.assign(pen, { fillStyle: INK, textAlign: "center", textBaseline: "middle" });
  pen.fillText(text, 0, 1);
  pen.restore();
}

/** Mark, on a ring round a piece, the side that will be its top. */
export function pointToTop(pen, { x, y }, radius, turnDeg, pixel) {
  const arrow = new Path2D();
  const pose = new DOMMatrix().translate(x, y).rotate(-turnDeg).translate(0, -radius).scale(pixel);
  arrow.addPath(new Path2D("M-7 0 0-11 7 0Z"), pose);
  outline(pen, arrow, pixel / 2);
  pen.fillStyle = MARK;
  pen.fill(arrow);
}
