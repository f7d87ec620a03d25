// Sorting: the edge pieces to one pile, and the rest to piles by the area where they go.
import { button, enabledIf, h } from "./elements.js";
import { nextToSort, partOfPhoto, trayOf, waitingPieces } from "./order.js";
import { undoButton } from "./steps-mode.js";

// One pile would only hide the pieces, which the photos show where they lie.
const isWorthSorting = ({ puzzle }) => new Set(puzzle.pieces.map(({ pile }) => pile).filter(Boolean)).size > 1;
const toMove = (state) => (isWorthSorting(state) ? nextToSort(state) : []);

export const sortMode = {
  title: "Sort",

  scene(state) {
    const rings = toMove(state);
    const places = waitingPieces(state).filter((piece) => rings.length && piece.pile === rings[0].pile);
    return { veil: "full", photo: rings[0]?.photo, rings, places };
  },

  words(state) {
    if (!isWorthSorting(state)) return h("p.prompt", { id: "sorting" }, "These pieces would all go to one pile. Leave them where they lie, so that steps and hints can ring them.");
    const pieces = nextToSort(state);
    if (!pieces.length) return h("p.prompt", { id: "sorting" }, "Nothing is left to sort. Steps and hints now go by your piles.");
    const [{ pile }] = pieces;
    const these = pieces.length > 1 ? `these ${pieces.length}` : "this piece";
    const part = partOfPhoto(state, pieces[0]);
    return h("p.prompt", { id: "sorting" },
      h("strong", {}, `Move ${these} from ${part && `the ${part} of `}${trayOf(state, pieces[0])} to pile ${pile}.`),
      pieces[0].is_edge ? " That is the pile of edge pieces." : " That is the pile for the dotted area.",
      " You may stop sorting at any time.",
    );
  },

  buttons: (state) => [
    undoButton(state),
    enabledIf(toMove(state).length, button("Moved them", () => state.moveToPiles(nextToSort(state)), ".primary")),
  ],

  onTap() {},
};
