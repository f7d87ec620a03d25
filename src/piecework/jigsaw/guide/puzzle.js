// One solution, as `contents.py` gives it, made ready to draw and to ask about. Nothing here changes.
import { boxRoundShapes, distance, leastBy, nearestPoint, quarterOf, shapeOf } from "./geometry.js";

// Stands for a neighbour that was built before the guide began.
export const BUILT = "";

export class Puzzle {
  constructor(contents) {
    const stepNumbers = new Map(contents.steps.map((step, number) => [step.name, number]));
    this.photos = contents.photos;
    this.picture = contents.picture;
    this.boardCount = contents.board_count;
    this.gaps = contents.gaps;
    this.gapsInPicture = contents.gaps_in_picture.map(([x, y]) => ({ x, y }));
    this.built = contents.built.map(shapeOf);
    this.pieces = contents.pieces.map((piece) => ({
      ...piece,
      name: piece.placement.name,
      hasPlace: stepNumbers.has(piece.placement.name),
      lying: shapeOf(piece.in_photo),
      placed: piece.in_picture && shapeOf(piece.in_picture),
    }));
    this.byName = new Map(this.pieces.map((piece) => [piece.name, piece]));
    this.inOrder = contents.steps.map(({ name }) => this.byName.get(name));
  }

  /** Return the loose pieces that one touches once it is laid. */
  neighboursOf(piece) {
    return piece.touches.map((name) => this.byName.get(name)).filter(Boolean);
  }

  /** Return the quarter of its photo that a piece lies in. */
  quarterOfPhoto(piece) {
    return quarterOf({ left: 0, top: 0, ...this.photos[piece.photo].sheet }, piece.lying);
  }

  /** Return the box round a piece's board in the picture, with what is built of it. */
  boardOf(piece) {
    const members = this.pieces.filter((each) => each.placed && each.placement.board === piece.placement.board);
    const built = members.some((each) => each.touches.includes(BUILT)) ? this.built : [];
    return boxRoundShapes([...built, ...members.map((each) => each.placed)]);
  }

  /** Return where a neighbour lies: 0 above, 1 right, 2 below or 3 left. Of a part, its nearest point counts. */
  directionOf(piece, neighbour) {
    const from = piece.count > 1 ? nearestPoint(piece.placed.points, neighbour.placed) : piece.placed;
    const to = neighbour.count > 1 ? nearestPoint(neighbour.placed.points, from) : neighbour.placed;
    return (Math.round(Math.atan2(to.y - from.y, to.x - from.x) / (Math.PI / 2)) + 5) % 4;
  }
}

const hitTester = document.createElement("canvas").getContext("2d");

/** Return the piece whose shape holds a point, or else the nearest within reach. */
export function pieceAt(pieces, shapeFor, point, reach) {
  const holder = pieces.find((piece) => hitTester.isPointInPath(shapeFor(piece).path, point.x, point.y));
  const nearest = leastBy(pieces, (piece) => distance(shapeFor(piece), point));
  return holder ?? (nearest && distance(shapeFor(nearest), point) < reach ? nearest : null);
}
