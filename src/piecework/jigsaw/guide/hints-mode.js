// Hints: nothing is shown until it is asked for, and then only a stage at a time.
import { closeUp, pieceCard } from "./card.js";
import { askAboutMisfit } from "./dialogs.js";
import { button, h } from "./elements.js";
import { hintFor, onePiece } from "./hints.js";

const MOST_IN_A_GALLERY = 40;

function currentHint(state) {
  const hint = hintFor(state, state.question);
  const number = Math.min(state.stage, hint.stages.length - 1);
  return { ...hint, stage: hint.stages[number], isWhole: number === hint.stages.length - 1 };
}

export const hintsMode = {
  title: "Hints",

  scene: (state) => ({ veil: "full", ...(state.question ? currentHint(state).stage : { marksWaiting: true }) }),

  words(state) {
    if (state.wantsArea) return h("p.prompt", {}, "Tap the area of the puzzle whose pieces you want.");
    if (!state.question) return h("p.prompt", {}, "Tap a gap to ask what goes there, or a piece in your photo to ask where it goes. Or ask for:");
    const { chosen, words, gallery } = currentHint(state).stage;
    if (chosen) return pieceCard(state, chosen);
    const closeUps = gallery?.slice(0, MOST_IN_A_GALLERY).map((piece) => closeUp(state, piece, 0));
    const more = gallery?.length > MOST_IN_A_GALLERY && `and ${gallery.length - MOST_IN_A_GALLERY} more`;
    return [h("p.prompt", { id: "hint" }, words), gallery && h("div.gallery", {}, closeUps, more)];
  },

  buttons(state, host) {
    const close = button("Close", () => state.ask(null));
    if (state.wantsArea) return [close];
    if (!state.question) {
      return [
        button("Edge pieces", () => state.ask({ edges: true, tray: 0 })),
        button("An area", () => state.update({ wantsArea: true })),
        button("One piece", () => state.ask(onePiece(state)), ".primary"),
      ];
    }
    const { piece, trays, isWhole } = currentHint(state);
    function lay() {
      state.lay(currentHint(state).piece);
      state.ask(null);
    }
    const nextTray = () => state.ask({ ...state.question, tray: state.question.tray + 1 }, state.stage);
    return [
      close,
      trays?.length > 1 && button("Next tray", nextTray),
      piece && isWhole && button("No fit?", () => askAboutMisfit(state, host, currentHint(state).piece)),
      piece && button("Laid it", lay, isWhole ? ".primary" : ""),
      !isWhole && button("Tell me more", () => state.update({ stage: state.stage + 1 }), ".primary"),
    ];
  },

  onTap(state, pane, piece, point) {
    if (pane === "picture") state.ask(state.wantsArea ? { area: point, tray: 0 } : { gap: piece?.hasPlace && piece.name });
    else if (piece) state.ask({ place: piece.name });
  },
};
