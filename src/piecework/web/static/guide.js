// The guide that a solve writes, with its step kept on the server and its corrections made at once.
import { startGuide } from "/guide-code/guide.js";
import { Bar, actions, button, dialog, fill, h, notice } from "./dom.js";
import { call, follow } from "./server.js";

const DIRECTIONS = ["above", "to its right", "below", "to its left"];

const id = encodeURIComponent(new URLSearchParams(location.search).get("puzzle"));
const path = `puzzles/${id}`;
const back = `/#/puzzle/${id}`;

/** Sends one step at a time, so that a quick run of them cannot arrive out of order. */
function serverMemory(first) {
  let [wanted, sent, isSending] = [first, first, false];
  async function send() {
    isSending = true;
    try {
      while (sent !== wanted) {
        const step = wanted;
        await call("PATCH", path, { step });
        sent = step;
      }
    } catch {
      // The guide works on without the server, and the next step tries again.
    }
    isSending = false;
  }
  return {
    recall: () => first,
    keep(step) {
      wanted = step;
      if (!isSending) send();
    },
  };
}

function askWhichJoin({ name, neighbours }) {
  const [bar, errors] = [new Bar(), h("div")];
  async function correct(other) {
    choices.hidden = true;
    try {
      if (await follow(await call("POST", `${path}/solve`, { not_fits: [[name, other]] }), bar, "Solving again")) return location.reload();
    } catch (error) {
      fill(errors, notice("bad", error.message));
    }
    choices.hidden = false;
  }
  const choices = h("div.stack.close", {},
    h("p", {}, "Check its turn against the second small picture. If it is still wrong, which piece does it not fit?"),
    neighbours.map((other, way) => other && button(`The one ${DIRECTIONS[way]} (${other})`, () => correct(other))),
    actions(button("It fits after all", null, ".closes")),
  );
  dialog(`If ${name} does not fit`, choices, bar.element, errors);
}

try {
  const [puzzle, contents] = await Promise.all([call("GET", path), call("GET", `${path}/guide`)]);
  document.title = `${puzzle.name}: guide`;
  document.body.classList.remove("loading");
  document.querySelector(".guide header").prepend(h("a.button.back", { href: back, ariaLabel: "Back to the puzzle" }, "‹"));
  startGuide(document.querySelector(".guide"), contents, { memory: serverMemory(puzzle.step), onMisfit: askWhichJoin });
} catch (error) {
  document.body.classList.remove("loading");
  fill(document.body, h("main.stack", { id: "page" }, notice("bad", error.message), h("a", { href: back }, "Back to the puzzle")));
}
