// Marks on a picture. `pixel` is the length there of one pixel of the screen, so marks keep their size at any zoom.

const MARK = "#ff2d87";
const LESSER_MARK = "#0b63c5";
const CHIEF_LABEL = "#ffb3d2"; // Where rings touch, this tells whose number it is.
const INK = "#1d1d21";
const VEIL = "rgb(236 232 224 / 0.8)";
const BLANK = "rgb(236 232 224)";
const GAP = "#a9a59c";
const TAKEN = "rgb(8 62 44 / 0.88)";
const SHADE = "rgb(0 0 0 / 0.45)";
export const DOUBT = "#f0c832";

export function ring({ x, y }, radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/** A white edge keeps the mark visible on any print. */
export function outline(pen, path, pixel, isChief = true) {
  pen.lineJoin = "round";
  for (const [colour, widthPx] of isChief ? [["#fff", 6], [MARK, 3]] : [["#fff", 4], [LESSER_MARK, 2]]) {
    pen.strokeStyle = colour;
    pen.lineWidth = widthPx * pixel;
    pen.stroke(path);
  }
}

/** Fade the picture, but for the pieces that are laid. With `gaps`, hide it, and show only where those lie. */
export function veilAllBut(pen, image, { width, height, side }, shapes, gaps = null) {
  const laid = joined(shapes);
  pen.save();
  pen.fillStyle = gaps ? BLANK : VEIL;
  pen.fillRect(-1, -1, width + 2, height + 2);
  Object.assign(pen, { fillStyle: GAP, strokeStyle: GAP, lineWidth: side / 6, lineJoin: "round" });
  if (gaps) {
    const all = joined(gaps);
    pen.fill(all);
    pen.stroke(all);
  }
  Object.assign(pen, { strokeStyle: INK, lineWidth: side / 25 });
  pen.stroke(laid);
  pen.clip(laid);
  pen.drawImage(image, 0, 0);
  pen.restore();
}

export function joined(shapes) {
  const all = new Path2D();
  shapes.forEach(({ path }) => all.addPath(path));
  return all;
}

/** Mark a piece that has left the photo. No real piece is dark green with a tick or a number on it. */
export function crossOut(pen, shape, sign, side) {
  pen.save();
  pen.fillStyle = TAKEN;
  pen.fill(shape.path);
  Object.assign(pen, { fillStyle: "#fff", font: `700 ${side / 2}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  pen.fillText(sign, shape.x, shape.y);
  pen.restore();
}

/** Frame some boxes, and shade the rest of the picture. */
export function spotlight(pen, sheet, boxes, pixel) {
  const frames = new Path2D();
  boxes.forEach(({ left, top, width, height }) => frames.rect(left, top, width, height));
  const rest = new Path2D(frames);
  rest.rect(0, 0, sheet.width, sheet.height);
  pen.fillStyle = SHADE;
  pen.fill(rest, "evenodd");
  outline(pen, frames, pixel);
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

/** Ring a piece. `turnDeg` marks the side that will be its top, and `label` is written at the ring's edge. */
export function ringPiece(pen, middle, radius, pixel, { isChief = true, turnDeg = null, label = null }) {
  outline(pen, ring(middle, radius), pixel, isChief);
  if (turnDeg !== null) pointToTop(pen, middle, radius, turnDeg, pixel);
  if (label) tag(pen, { x: middle.x - radius / Math.SQRT2, y: middle.y + radius / Math.SQRT2 }, label, isChief ? CHIEF_LABEL : "#fff", pixel);
}

/** Mark, on a ring round a piece, the side that will be its top. */
function pointToTop(pen, { x, y }, radius, turnDeg, pixel) {
  const arrow = new Path2D();
  const pose = new DOMMatrix().translate(x, y).rotate(-turnDeg).translate(0, -radius).scale(pixel);
  arrow.addPath(new Path2D("M-7 0 0-11 7 0Z"), pose);
  outline(pen, arrow, pixel / 2);
  pen.fillStyle = MARK;
  pen.fill(arrow);
}
