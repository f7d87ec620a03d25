// All that changes while the guide is open. Everything else reads this, and calls its methods.
import { changesSince, joinsOf } from "./changes.js";
import { lastLaid, nextHandful } from "./order.js";
import { Progress } from "./progress.js";
import { Puzzle } from "./puzzle.js";
import { recall, remember } from "./storage.js";

export class GuideState extends EventTarget {
  #undos = [];
  #handful = [];
  #picked = null;

  /** Fires "change" after any change, and "marked" after one that other devices should hear of. */
  constructor(contents, storageKey) {
    super();
    this.storageKey = storageKey;
    this.progress = new Progress(`${storageKey}-marks`, contents.marks);
    this.mode = "steps";
    // The one on show, unless there is a `still`. At first it is one with a loose piece in it.
    this.photo = contents.pieces.find(({ count }) => count === 1)?.photo ?? 0;
    this.still = null; // A new photo in which pieces were recognised: its `sheet`, its `pieces`, and the `unknown` rest.
    this.isCameraOn = false;
    this.load(contents);
  }

  /** Take a new solution. `changes` then says how it differs from the last that this browser showed. */
  load(contents) {
    this.puzzle = new Puzzle(contents);
    const seen = recall(`${this.storageKey}-joins`);
    this.changes = seen && changesSince(seen, this.puzzle);
    if (!this.changes?.isAny) this.acceptChanges();
    this.progress.confirm([], contents.marks);
    this.#handful = [];
    const photo = Math.min(this.photo, contents.photos.length - 1);
    this.update({ photo, question: null, stage: 0, wantsArea: false, lookedUp: null });
  }

  acceptChanges() {
    remember(`${this.storageKey}-joins`, joinsOf(this.puzzle));
  }

  update(fields = {}) {
    Object.assign(this, fields);
    this.dispatchEvent(new Event("change"));
  }

  /** The pieces on offer. They stay the same, and keep their numbers, until all are laid. */
  get handful() {
    if (!this.#handful.some((piece) => !this.progress.isLaid(piece))) this.#handful = nextHandful(this);
    return this.#handful;
  }

  /** The one of the handful to lay now. */
  get offered() {
    const waiting = this.handful.filter((piece) => !this.progress.isLaid(piece));
    return waiting.includes(this.#picked) ? this.#picked : waiting[0];
  }

  pick(piece) {
    this.#picked = piece;
    this.update();
  }

  ask(question, stage = 0) {
    this.update({ mode: "hints", question, stage, wantsArea: false });
  }

  lookUp(piece) {
    this.update({ mode: "look-up", lookedUp: piece });
  }

  lay(piece) {
    this.#mark([["laid", piece, 1]]);
  }

  takeOut(pieces) {
    this.#handful = [];
    this.#mark(pieces.map((piece) => ["laid", piece, 0]));
  }

  putOff(piece) {
    this.#handful = [];
    this.#mark([["put off", piece, 1]]);
  }

  moveToPiles(pieces) {
    this.#handful = [];
    this.#mark(pieces.map((piece) => ["pile", piece, piece.pile]));
  }

  startAgain() {
    const everyMark = ["laid", "pile", "put off"].flatMap((kind) => this.puzzle.pieces.map((piece) => [kind, piece, 0]));
    this.#handful = [];
    this.#mark(everyMark.filter(([kind, piece]) => this.progress.valueOf(kind, piece)));
  }

  /** Let Undo call this, in its turn. */
  onUndo(takeBack) {
    this.#undos.push(takeBack);
  }

  get canUndo() {
    return this.#undos.length > 0 || lastLaid(this) !== null;
  }

  /** Take back the last thing done here. Before that, or after a reload, take out the last piece laid. */
  undo() {
    if (this.#undos.length) return this.#undos.pop()();
    const last = lastLaid(this);
    return last && this.#restore([["laid", last, 0]]);
  }

  /** Take in what the puzzle's folder holds, now that it has received `sent`. */
  share(sent, marks) {
    const wereLaid = this.puzzle.pieces.filter((piece) => this.progress.isLaid(piece));
    this.progress.confirm(sent, marks);
    // The handful may have depended on a piece that another device has taken out.
    if (wereLaid.some((piece) => !this.progress.isLaid(piece))) this.#handful = [];
    this.update();
  }

  #mark(changes) {
    const before = changes.map(([kind, piece]) => [kind, piece, this.progress.valueOf(kind, piece)]);
    this.onUndo(() => this.#restore(before));
    this.#write(changes);
  }

  #restore(changes) {
    const [kind, { name } = {}] = changes[0] ?? [];
    const piece = this.puzzle.byName.get(name);
    // The piece that comes back is offered next.
    const comesBack = changes.length === 1 && kind !== "pile" && piece?.hasPlace;
    if (!this.#handful.includes(piece) || !comesBack) this.#handful = comesBack ? [piece] : [];
    this.#picked = piece;
    this.#write(changes);
  }

  #write(changes) {
    this.progress.set(changes);
    this.dispatchEvent(new Event("marked"));
    this.update();
  }
}
