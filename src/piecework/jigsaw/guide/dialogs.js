// What the guide asks and tells in dialogs. `host` is as for `startGuide`.
import { actions, button, dialog, h } from "./elements.js";
import { BUILT } from "./puzzle.js";
import { namesText } from "./wording.js";

const DIRECTIONS = ["above", "to its right", "below", "to its left"];

export function askAboutMisfit(state, host, piece) {
  const { puzzle, progress } = state;
  const laid = puzzle.neighboursOf(piece).filter((other) => progress.isLaid(other));
  // Only a join of two loose pieces can be corrected.
  const suspects = piece.count > 1 ? [] : laid.filter((other) => other.count === 1);
  const correct = (other) => (host.correct ?? showCommand)(piece.name, other.name);
  const rivals = piece.placement.runners_up.map((name) => puzzle.byName.get(name)).filter(Boolean);
  const isBuiltIn = piece.touches.includes(BUILT) || laid.length > suspects.length;
  dialog(`If ${piece.name} does not fit`,
    h("p", {}, "Check that you hold the right piece, turned as the small picture shows."),
    suspects.length > 0 && h("p", {}, "If it is still wrong, which piece does it not fit?"),
    isBuiltIn && h("p", {}, "If it does not fit what you had built, leave it for later: the gap will be plainer once the others are in."),
    h("div.choices", {},
      suspects.map((other) => button(`The one ${DIRECTIONS[puzzle.directionOf(piece, other)]} (${other.name})`, () => correct(other), ".closes")),
      rivals.map((rival) => button(`Show ${rival.name}, which might go here`, () => state.lookUp(rival), ".closes")),
      button("Leave it for later", () => state.putOff(piece), ".closes"),
    ),
    actions(button("It fits after all", null, ".closes")),
  );
}

function showCommand(name, other) {
  dialog("Correct it on the computer",
    h("p", {}, "Run this, and open the new guide. It will know which pieces you have laid, and say what has changed."),
    h("code", { id: "misfit-command" }, `piecework solve --in DIR --not-fits ${name}:${other}`),
    h("p", {}, "DIR is the folder that this guide came from."),
    actions(button("Close", null, ".primary.closes")),
  );
}

/** If the user has just brought them about, the `cause` has `words` for that, and says if it `canBeUndone`. */
export function tellOfChanges(state, cause = null) {
  const { moved, unplaced, placed, gone, isAny } = state.changes;
  const misplaced = [...moved, ...unplaced].filter((piece) => state.progress.isLaid(piece));
  const line = (words, pieces) => pieces.length > 0 && h("p", {}, `${words}: `, h("strong", {}, namesText(pieces)), ".");
  const takeOut = () => state.takeOut(misplaced);
  document.querySelector("dialog.changes")?.remove();
  const element = dialog("What has changed",
    cause && h("p", {}, cause.words),
    !isAny && h("p", {}, "No piece has changed its place."),
    line("With a new place", moved),
    line("With no place now", unplaced),
    line("Newly placed", placed),
    line("No longer loose in the photos", gone),
    misplaced.length > 0 && [
      line("Laid already, and perhaps in the wrong place", misplaced),
      h("div.choices", {}, button("Mark as not laid", takeOut, ".closes")),
    ],
    actions(cause?.canBeUndone && button("Undo", () => state.undo(), ".closes"), button("Go on", null, ".primary.closes")),
  );
  element.classList.add("changes");
  element.addEventListener("close", () => state.acceptChanges());
}

export function showMenu(state, host) {
  const startAgain = () => dialog("Start again?",
    h("p", {}, "Every piece will count as not laid and not sorted."),
    actions(button("Keep my progress", null, ".closes"), button("Start again", () => state.startAgain(), ".primary.closes")),
  );
  dialog("More",
    h("div.choices", {},
      host.menu?.() ?? h("p", {}, "For a guide on paper, run ", h("code", {}, "piecework print --in DIR")),
      button("Start again…", startAgain, ".closes"),
    ),
    actions(button("Close", null, ".closes")),
  );
}
