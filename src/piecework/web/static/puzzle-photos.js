// The photos of one jigsaw, and its box picture.
import { actions, button, counted, dialog, enlarge, h, notice, picker } from "./dom.js";

export function photosSection(store, waiting) {
  const { photos, box, solution, is_stale: isStale } = store.puzzle;
  // Photos may overlap, so only a solve can count the pieces.
  const count = solution && !isStale && !waiting.length && h("small.quiet", {}, counted(solution.pieces, "loose piece"));
  return h("section.stack.close", {},
    h("div.row", {},
      h("h2", {}, "Photos ", count),
      actions(
        picker("Add photos", (files) => store.add(files), { multiple: true, kind: photos.length + waiting.length ? "" : ".primary" }),
        picker(box ? "Change the box picture" : "Add the box picture", (files) => store.add(files, { is_box: true })),
      ),
    ),
    h("div.cards", {},
      photos.map((photo) => photoCard(store, photo)),
      waiting.map(([name, words]) => h("div.card", {}, h("div.blank.busy"), h("div.words", {}, h("strong", {}, words), h("span.quiet", {}, name)))),
      box && boxCard(store, box),
    ),
  );
}

function photoCard(store, { letter, source, pieces, parts, advice, picture, thumbnail, laid }) {
  const title = `Photo ${letter}`;
  const advised = () => advice.map(({ message }) => notice("warn", message));
  const aboutLaid = () => laid > 0 && notice("warn", `You have laid ${counted(laid, "piece")} from it. Without it, the guide will have gaps there, unless you add a photo of what you have built.`);

  const remove = () => dialog(`Remove photo ${letter}?`,
    h("p", {}, "Its pieces will be left out of the next solve."),
    aboutLaid(),
    actions(button("Keep it", null, ".closes"), button("Remove it", () => store.removePhoto(letter), ".danger.closes")),
  );
  function retake() {
    const choice = (words, role, kind) => picker(words, (files) => {
      asking.close();
      store.add(files, role);
    }, { kind });
    const asking = dialog(`Retake photo ${letter}`,
      h("p", {}, `If the new photo replaces photo ${letter}, that one is removed, and its pieces get new names. If you keep both, they keep their names and count once.`),
      aboutLaid(),
      h("div.choices", {}, choice("Keep both", {}, laid ? ".primary" : ""), choice(`Replace photo ${letter}`, { replaces: letter }, laid ? "" : ".primary")),
      actions(button("Cancel", null, ".closes")),
    );
  }

  return h("div.card.photo", {},
    thumbnail
      ? h("button.plain", { onclick: () => enlarge(title, picture, advised()) }, h("img", { src: thumbnail, alt: `${title}, with its pieces outlined` }))
      : h("div.blank"),
    h("div.words", {},
      h("strong", {}, title, pieces !== null && (pieces > 0 || !parts) && ` · ${counted(pieces, "piece")}`, parts > 0 && ` · ${counted(parts, "built part")}`),
      h("span.quiet", {}, source),
      advice.length ? advice.map(({ message }) => h("p.advice", {}, message)) : pieces !== null && h("span.good", {}, "✓ A good photo"),
      actions(button("Retake", retake, ".small"), button("Remove", remove, ".small")),
    ),
  );
}

function boxCard(store, { thumbnail, source }) {
  const remove = () => dialog("Remove the box picture?",
    h("p", {}, "The next solve will do without it."),
    actions(button("Keep it", null, ".closes"), button("Remove it", store.removeBox, ".danger.closes")),
  );
  return h("div.card.box", {},
    thumbnail && h("img", { src: thumbnail, alt: "" }),
    h("div.words", {}, h("strong", {}, "Box picture"), h("span.quiet", {}, source), actions(button("Remove", remove, ".small"))),
  );
}
