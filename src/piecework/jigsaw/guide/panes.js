// The two pictures: where a piece lies, and where it goes. They draw the scene that a mode describes:
//   chosen               the piece whose turn and place are given away
//   photo, rings, labels the photo to turn to, the pieces ringed in it, and what is written by each
//   places               the pieces whose places are marked
//   marksWaiting         whether to point out, in what is built, the few places that are still to be filled
//   gaps                 points to ring in the puzzle, for which there is no piece
//   photoBoxes, pictureBoxes  areas to point out
//   veil                 "faint" or "full", over the pieces that are not laid
import { DOUBT, crossOut, joined, outline, ring, ringPiece, spotlight, tag, veilAllBut } from "./drawing.js";
import { boxRoundShapes, overlap } from "./geometry.js";
import { lastLaid, waitingPieces } from "./order.js";
import { pieceAt } from "./puzzle.js";
import { Viewer } from "./viewer.js";

// On the screen.
const PICTURE_SIDE_PX = 40;
const PHOTO_SIDE_PX = 20;
const LEAST_PHOTO_SIDE_PX = 12;
const STILL_SIDE_PX = 44;
const LEAST_LABELLED_SIDE_PX = 34;
const LEAST_RING_PX = 9;
const FINGER_REACH_PX = 16;
const THIN = 0.6; // For the rings of a crowd.
// In sides.
const TAP_REACH = 0.85;
const GAP_RING_RADIUS = 0.6;

const MOST_WAITING_MARKED = 60; // More make holes that are plain without a mark.

const ringRadius = ({ box }, pixel) => Math.max(Math.hypot(box.width, box.height) / 2, LEAST_RING_PX * pixel);
const sceneKey = (...lists) => JSON.stringify(lists.map((list) => list?.map((each) => each?.name ?? each)));

export class Panes {
  /** `onTap` is called with "photo" or "picture", the piece there if any, and the point. `onDrawn` is told the pane, and whether all of it shows. */
  constructor(photoCanvas, pictureCanvas, state, { onTap, onDrawn }) {
    this.state = state;
    const viewer = (canvas, pane, decorate, pieces, shapeFor) => new Viewer(canvas, {
      decorate,
      onTap: (point) => {
        this.tapped = pane;
        const reach = Math.max(TAP_REACH * this[pane].sheet.side, FINGER_REACH_PX / this[pane].framing.scale);
        onTap(pane, pieceAt(pieces(), shapeFor, point, reach), point);
        this.tapped = null;
      },
      onDrawn: (showsAll) => onDrawn(pane, showsAll),
    });
    this.photo = viewer(photoCanvas, "photo", this.#markPhoto.bind(this), () => this.#lyingHere(), (piece) => this.#lying(piece));
    this.picture = viewer(pictureCanvas, "picture", this.#markPicture.bind(this), () => this.#placed(), (piece) => piece.placed);
  }

  /** A picture moves only when there is something new to see in it, and never from under the finger. */
  show(scene) {
    const { puzzle, still, photo } = this.state;
    this.scene = scene;
    const isNewPhoto = this.photo.show(still?.sheet ?? puzzle.photos[photo].sheet);
    const isNewPicture = this.picture.show(puzzle.picture, scene.veil === "full" ? joined(puzzle.built) : null);
    const keys = {
      photo: sceneKey([photo, scene.chosen], scene.rings, scene.photoBoxes),
      picture: sceneKey([scene.chosen], scene.places, scene.pictureBoxes),
    };
    if (isNewPhoto || (keys.photo !== this.keys.photo && this.tapped !== "photo")) this.#framePhoto();
    if (isNewPicture || (keys.picture !== this.keys.picture && this.tapped !== "picture")) this.#framePicture();
    this.keys = keys;
  }

  /** Go from part of a pane's picture to all of it, or from all of it to what is marked there. */
  toggleZoom(pane) {
    const viewer = this[pane];
    if (!viewer.showsAll) return viewer.showAll();
    const { chosen, rings = [], places = [] } = this.scene;
    const shapes = pane === "photo" ? (chosen ? [chosen] : rings).map((piece) => this.#lying(piece)) : places.map(({ placed }) => placed);
    const marked = shapes.filter(Boolean);
    viewer.zoomIn(marked.length ? boxRoundShapes(marked) : { left: 0, top: 0, ...viewer.sheet }, PICTURE_SIDE_PX);
  }

  #framePhoto() {
    const ringed = (this.scene.rings ?? []).map((piece) => this.#lying(piece)).filter(Boolean);
    // A photo that stays still is easier to compare with the table.
    const isPlainEnough = !this.state.still && this.photo.sideToFit(this.photo.sheet) >= LEAST_PHOTO_SIDE_PX;
    if (!ringed.length || isPlainEnough) return this.photo.showAll();
    const [all, chosen] = [boxRoundShapes(ringed), this.scene.chosen && this.#lying(this.scene.chosen)];
    const isTooWide = chosen && this.photo.sideToFit(all) < LEAST_PHOTO_SIDE_PX;
    this.photo.focus(isTooWide ? chosen.box : all, this.state.still ? STILL_SIDE_PX : PHOTO_SIDE_PX);
  }

  #framePicture() {
    const places = (this.scene.places ?? []).map(({ placed }) => placed).filter(Boolean);
    if (places.length) this.picture.focus(boxRoundShapes(places), PICTURE_SIDE_PX);
    else this.picture.showAll();
  }

  /** Return a piece's shape in the photo on show, if it is there. */
  #lying(piece) {
    const { still, photo } = this.state;
    return still ? still.pieces.get(piece.name) : piece.photo === photo && piece.lying;
  }

  #lyingHere() {
    return this.state.puzzle.pieces.filter((piece) => this.#lying(piece));
  }

  #placed() {
    return this.state.puzzle.pieces.filter((piece) => piece.placed);
  }

  /** `pixel` is the length, in the picture, of one pixel of the screen. */
  #markPhoto(pen, pixel) {
    const { scene, state: { progress, still }, photo: { sheet } } = this;
    const tagPixel = Math.min(pixel, sheet.side / 40);
    for (const piece of this.#lyingHere()) {
      const [shape, pile] = [this.#lying(piece), progress.valueOf("pile", piece)];
      if (scene.rings?.includes(piece)) continue;
      if (still) outline(pen, shape.path, pixel / 2, false);
      else if (progress.isLaid(piece) || pile) crossOut(pen, shape, progress.isLaid(piece) ? "✓" : pile, sheet.side);
      else if (piece.doubtful && !scene.veil) tag(pen, shape, "?", DOUBT, tagPixel);
    }
    still?.unknown.forEach((point) => tag(pen, point, "?", DOUBT, pixel));
    if (scene.photoBoxes && !still && scene.photo === this.state.photo) spotlight(pen, sheet, scene.photoBoxes, pixel);
    const chiefLast = [...(scene.rings ?? [])].sort((first, second) => (first === scene.chosen) - (second === scene.chosen));
    for (const piece of chiefLast.filter((each) => this.#lying(each))) {
      const shape = this.#lying(piece);
      ringPiece(pen, shape, ringRadius(shape, pixel), scene.chosen || scene.rings.length === 1 ? pixel : THIN * pixel, {
        isChief: !scene.chosen || piece === scene.chosen,
        turnDeg: piece === scene.chosen && piece.hasPlace ? (shape.turn_deg ?? piece.placement.turn_deg) : null,
        label: scene.labels?.get(piece),
      });
    }
  }

  #markPicture(pen, pixel, inView) {
    const { scene, state: { puzzle, progress }, picture: { image, sheet } } = this;
    const visible = this.#placed().filter((piece) => overlap(piece.placed.box, inView));
    const isBare = (piece) => progress.isLaid(piece) || piece === scene.chosen;
    const shapes = (pieces) => pieces.map(({ placed }) => placed);
    if (scene.veil) {
      const gaps = scene.veil === "full" ? shapes(visible.filter((piece) => !isBare(piece))) : null;
      veilAllBut(pen, image, sheet, [...puzzle.built, ...shapes(visible.filter(isBare))], gaps);
    } else {
      visible.filter((piece) => piece.doubtful).forEach((piece) => tag(pen, piece.placed, "?", DOUBT, Math.min(pixel, sheet.side / 40)));
    }
    if (scene.pictureBoxes) spotlight(pen, sheet, scene.pictureBoxes, pixel);

    const isSmall = sheet.side / pixel < LEAST_LABELLED_SIDE_PX;
    const gapRing = (point) => ring(point, Math.max(GAP_RING_RADIUS * sheet.side, LEAST_RING_PX * pixel));
    const waiting = scene.marksWaiting && puzzle.built.length ? shapes(waitingPieces(this.state)).filter(Boolean) : [];
    if (waiting.length <= MOST_WAITING_MARKED) waiting.forEach((shape) => outline(pen, ring(shape, sheet.side / 2), THIN * pixel, false));
    scene.gaps?.forEach((point) => outline(pen, gapRing(point), pixel));
    const places = scene.places?.filter(({ placed }) => placed) ?? [];
    for (const piece of places) {
      const { placed } = piece;
      // Its outline would give away its shape.
      if (piece !== scene.chosen && places.length === 1) outline(pen, gapRing(placed), pixel);
      else if (piece !== scene.chosen) outline(pen, ring(placed, sheet.side / 8), Math.min(pixel, sheet.side / 20));
      else outline(pen, isSmall && piece.count === 1 ? ring(placed, ringRadius(placed, pixel)) : placed.path, pixel);
    }
    const neighbours = scene.chosen && scene.veil && !isSmall ? puzzle.neighboursOf(scene.chosen) : [];
    const last = neighbours.length > 0 && lastLaid(this.state);
    for (const piece of neighbours.filter((each) => progress.isLaid(each))) {
      tag(pen, piece.placed, piece === last && piece.count === 1 ? "last" : piece.name, "#fff", pixel);
    }
  }
}
