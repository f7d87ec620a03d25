// Looking up: the whole answer, for any piece that is tapped or named.
import { pieceCard } from "./card.js";
import { askAboutMisfit } from "./dialogs.js";
import { button, h } from "./elements.js";

export const lookUpMode = {
  title: "Look up",

  scene: ({ lookedUp: piece }) => (piece ? { chosen: piece, photo: piece.photo, rings: [piece], places: [piece] } : { marksWaiting: true }),

  words(state) {
    if (state.lookedUp) return pieceCard(state, state.lookedUp);
    if (state.isCameraOn) return h("p.prompt", {}, "Show the camera one piece, on your open hand or on the table. Or tap any piece in its view.");
    if (state.puzzle.pieces.length && !state.puzzle.inOrder.length) return h("p.prompt", {}, "No two pieces are known to fit, so there are no steps yet. Add photos of more pieces, and solve it again.");
    return h("p.prompt", {}, "Tap a piece in your photo to see where it goes, or one in the puzzle to see where it lies. Pinch or scroll to zoom.");
  },

  buttons(state, host) {
    const piece = state.lookedUp;
    if (!piece) return [searchForm(state)];
    const isLaid = state.progress.isLaid(piece);
    return [
      searchForm(state),
      piece.hasPlace && button("No fit?", () => askAboutMisfit(state, host, state.lookedUp)),
      isLaid ? button("Not laid", () => state.takeOut([state.lookedUp])) : button("Laid it", () => state.lay(state.lookedUp), ".primary"),
    ];
  },

  onTap: (state, _pane, piece) => piece && state.lookUp(piece),
};

function searchForm(state) {
  const field = h("input", {
    id: "search-name",
    name: "search",
    placeholder: "A name, like B7",
    ariaLabel: "Find a piece by its name",
    autocapitalize: "characters",
    autocomplete: "off",
    enterKeyHint: "search",
    oninput: () => field.setCustomValidity(""),
  });
  function onsubmit(event) {
    event.preventDefault();
    const piece = state.puzzle.byName.get(field.value.trim().toUpperCase());
    field.setCustomValidity(piece ? "" : "No piece has this name.");
    if (!field.reportValidity()) return;
    field.value = "";
    field.blur();
    state.lookUp(piece);
  }
  return h("form", { onsubmit }, field);
}
