// Step by step: a few pieces from one tray at a time.
import { pieceCard } from "./card.js";
import { askAboutMisfit } from "./dialogs.js";
import { button, counted, enabledIf, h } from "./elements.js";
import { trayOf } from "./order.js";

const MOST_GAPS = 3;

export const undoButton = (state) => enabledIf(state.canUndo, button("Undo", () => state.undo()));

export const stepsMode = {
  title: "Steps",

  scene({ offered, handful, progress, puzzle }) {
    if (!offered) return { gaps: puzzle.gapsInPicture };
    const labels = handful.length > 1 ? new Map(handful.map((piece, index) => [piece, `${index + 1}`])) : null;
    const rings = handful.filter((piece) => !progress.isLaid(piece));
    return { chosen: offered, photo: offered.photo, rings, labels, places: [offered], veil: "faint" };
  },

  words(state) {
    const { offered, handful, puzzle } = state;
    if (!offered) return h("p.prompt", { id: "finished" }, finishedText(puzzle));
    const which = handful.length > 1 ? `number ${handful.indexOf(offered) + 1}` : "the ringed piece";
    const isPlain = offered.count === 1 && !state.progress.valueOf("pile", offered);
    return pieceCard(state, offered, isPlain ? `Take ${which} from ${trayOf(state, offered)}.` : undefined);
  },

  buttons: (state, host) => [
    undoButton(state),
    enabledIf(state.offered, button("No fit?", () => askAboutMisfit(state, host, state.offered))),
    enabledIf(state.offered, button("Laid it", () => state.lay(state.offered), ".primary")),
  ],

  onTap(state, _pane, piece) {
    if (state.handful.includes(piece) && !state.progress.isLaid(piece)) state.pick(piece);
    else if (piece) state.lookUp(piece);
  },
};

function finishedText({ pieces, gaps }) {
  const left = pieces.filter((piece) => !piece.hasPlace);
  const parts = left.filter(({ count }) => count > 1).length;
  const kinds = [[left.length - parts, "piece"], [parts, "built part"]].filter(([count]) => count).map((kind) => counted(...kind));
  if (left.length) return `That is every piece with a known place. No place was found for ${kinds.join(" and ")}.`;
  if (!gaps.length) return "That was the last piece.";
  const cells = gaps.filter(({ row }) => row !== null).map(({ row, col }) => `row ${row + 1}, column ${col + 1}`);
  const where = cells.length > 0 && cells.length <= MOST_GAPS ? `: ${cells.join("; ")}` : "";
  return `That was the last piece in your photos. ${gaps.length > 1 ? `${gaps.length} pieces are` : "One piece is"} missing${where}.`;
}
