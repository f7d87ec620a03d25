// The front page: start a jigsaw, or go back to one.
import { acceptDrops, actions, button, counted, fill, h, notice, picker } from "./dom.js";
import { storeOf } from "./puzzle-store.js";
import { call } from "./server.js";

const TIPS = [
  ["Lay them out", "Face up, a finger apart, on a plain cloth that is unlike them in colour."],
  ["Shoot from above", "Up to sixty pieces a photo, in soft light, and one photo of what you have built. Leave the pieces where they lie."],
  ["Follow the guide", "It shows which piece to take, how to turn it, and where it goes."],
];

const addressOf = (id) => `#/puzzle/${encodeURIComponent(id.toWellFormed?.() ?? id)}`;

export function homePage() {
  const [errors, list] = [h("div"), h("section")];
  const complain = (error) => fill(errors, notice("bad", error.message));

  async function start(files, sample = false) {
    const { id } = await call("POST", "puzzles", { sample });
    storeOf(id).add(files);
    location.hash = addressOf(id);
  }

  const startWith = (files) => start(files).catch((error) => {
    complain(new Error(`Not sent: ${files.map(({ name }) => name).join(", ")}. ${error.message}`));
  });
  const showList = () => call("GET", "puzzles").then((puzzles) => {
    if (puzzles.length) fill(list, h("h2", {}, "Your puzzles"), h("div.cards", {}, puzzles.map(card)));
  }, complain);
  showList();
  // Going back brings the page out of the browser's memory, as it was.
  onpageshow = (event) => event.persisted && list.isConnected && showList();

  const hero = h("section.hero", {},
    h("h1", {}, "Where does this piece go?"),
    h("p", {}, "Photograph the loose pieces and whatever you have built. Get a hint, or a guide to every piece."),
    actions(
      picker("Add photos", startWith, { kind: ".primary.large", multiple: true }),
      button("Try a sample", () => start([], true).catch(complain), ".large"),
    ),
    h("p.quiet.for-mouse", {}, "or drop them here"),
  );
  const tips = h("ol.tips", {}, TIPS.map(([title, words]) => h("li", {}, h("strong", {}, title), words)));
  return h("div.stack", {}, acceptDrops(hero, startWith), errors, list, tips);
}

function card(puzzle) {
  const state = puzzle.error ? "Damaged" : puzzle.laid ? `${puzzle.laid} laid` : puzzle.has_guide ? "Guide ready" : "Not solved yet";
  return h("a.card", { href: addressOf(puzzle.id) },
    puzzle.cover ? h("img", { src: puzzle.cover, alt: "", loading: "lazy" }) : h("div.blank"),
    h("div.words", {}, h("strong", {}, puzzle.name), h("span.quiet", {}, `${counted(puzzle.photo_count ?? 0, "photo")} · ${state}`)),
  );
}
