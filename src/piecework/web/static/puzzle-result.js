// What the last solve of one jigsaw found, and the ways to use it.
import { actions, button, counted, enlarge, h, notice, picker, zoomable } from "./dom.js";
import { downloadPdf, findPieces, guideAddress } from "./puzzle-work.js";

/** The way to the guide comes before the picture, which would push it off a phone's screen. */
export function resultSection(store) {
  const { solution, cover, on_box: onBox, corrections, laid, is_stale: isStale } = store.puzzle;
  return h("section.panel.result", {},
    h("div.stack.close", {},
      summary(solution),
      isStale && notice("warn", "The photos have changed since. Solve again to use them."),
      actions(
        h("a.button.primary", { href: guideAddress(store.id) }, laid ? `Go on (${laid} laid)` : "Open the guide"),
        solution.placed > 0 && h("a.button", { href: guideAddress(store.id, "hints") }, "Just a hint"),
      ),
    ),
    h("div.cover", {}, zoomable("The assembled puzzle", cover)),
    h("div.stack.close", {},
      actions(
        onBox && button("Places on the box", () => enlarge(`${counted(solution.on_box, "piece")} found on the box`, onBox)),
        button("Print the guide", () => store.attempt("The guide to print was not made.", () => downloadPdf(store.id))),
      ),
      h("p.quiet", {}, "Moved some pieces? Photograph them where they are now, and tap each to see its place."),
      actions(picker("Find these pieces", ([file]) => find(store, file))),
      solution.problems.length > 0 && h("details", {}, h("summary", {}, "To check or retake"), h("ul", {}, solution.problems.map((words) => h("li", {}, words)))),
      corrections.map(({ words, names }) => h("p.row", {}, `You said: ${words}.`, button("Undo", () => store.solve({ forget: [names] }), ".small"))),
    ),
  );
}

function summary({ status, pieces, placed, doubtful, boards, built, gaps }) {
  const [rows, cols] = boards[0] ?? [];
  const shape = boards.length > 1 ? `, in ${counted(boards.length, "group")}` : rows ? `, in a puzzle of ${rows} by ${cols}` : "";
  const isSolved = status === "solved";
  const lacksOnlyGaps = gaps > 0 && placed === pieces && !doubtful && boards.length === 1;
  const advice = lacksOnlyGaps ? "If you find a missing piece, add a photo of it." : "Photos of more pieces, or the box picture, may help.";
  return [
    h("h2", {}, isSolved ? "Solved" : lacksOnlyGaps ? `Solved, but for ${counted(gaps, "gap")}` : placed ? "Partly solved" : "Not solved"),
    built > 0 && h("p", {}, isSolved && !pieces ? "It is finished." : `About ${counted(built, "piece")} built already.`),
    pieces > 0 && h("p", {}, `${placed} of ${counted(pieces, built ? "loose piece" : "piece")} placed${placed ? shape : ""}.`, doubtful > 0 && ` ${doubtful} to check.`),
    gaps > 0 && h("p", {}, `No piece was found for ${counted(gaps, "gap")}, marked in red.`),
    !isSolved && h("p.quiet", {}, advice),
  ];
}

function find(store, file) {
  return store.attempt(`${file.name} was not searched.`, async () => {
    const job = await findPieces(store.id, file);
    if (job) location.href = guideAddress(store.id, "look-up", { found: job.id });
  });
}
