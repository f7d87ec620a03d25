// The page of one jigsaw: its photos, its solution, and the way to its guide.
import { enabledIf } from "/guide-code/elements.js";
import { Bar, acceptDrops, actions, button, dialog, fill, h, notice } from "./dom.js";
import { photosSection } from "./puzzle-photos.js";
import { resultSection } from "./puzzle-result.js";
import { storeOf } from "./puzzle-store.js";
import { pause, showJob } from "./server.js";

const POLL_MS = 300;
const POLLS_WHEN_IDLE = 10; // One in so many is made.
const JOB_WORDS = { solve: "Solving", sample: "Laying out a sample" };

export const puzzlePage = (id) => new PuzzlePage(storeOf(id)).element;

class PuzzlePage {
  constructor(store) {
    this.store = store;
    this.bar = new Bar();
    this.parts = { alerts: h("div.alerts"), ...Object.fromEntries(["heading", "result", "photos", "footer", "dock"].map((name) => [name, h("div")])) };
    this.drawn = {};
    const { heading, alerts, result, photos, footer, dock } = this.parts;
    this.element = h("div.stack", {}, heading, alerts, result, photos, footer, h("div.dock", {}, this.bar.element, dock));
    acceptDrops(this.element, (files) => store.add(files));
    store.onChange = () => this.draw();
    // Going back brings the page out of the browser's memory, as it was.
    onpageshow = (event) => event.persisted && store.refresh();
    this.watch();
  }

  async watch() {
    let polls = 0;
    do {
      if (this.store.isBusy || polls++ % POLLS_WHEN_IDLE === 0) await this.store.refresh();
      await pause(POLL_MS);
    } while (this.element.isConnected);
  }

  /** Draw a part again only if what it shows has changed, so that nothing flickers or loses the focus. */
  drawPart(name, shown, draw) {
    if (this.drawn[name] !== JSON.stringify(shown)) fill(this.parts[name], draw());
    this.drawn[name] = JSON.stringify(shown);
  }

  draw() {
    const { store } = this;
    const { puzzle, sending, unsent, trouble } = store;
    const errors = [...(puzzle?.notices ?? []), ...store.errors, ...unsent.map(({ name, reason }) => `${name} was not sent. ${reason}`)];
    this.drawPart("alerts", [errors, trouble], () => this.alerts(errors));
    this.drawPart("footer", puzzle?.is_linked ?? null, () => this.footer());
    if (!puzzle) return;
    const waiting = [...puzzle.arrivals.map(({ name }) => [name, "Looking…"]), ...sending.map(({ name }) => [name, "Sending…"])];
    const job = puzzle.jobs.find(({ kind }) => kind in JOB_WORDS);
    const hasPhotos = puzzle.photos.length + puzzle.arrivals.length > 0;
    this.drawPart("heading", puzzle.name, () => this.heading());
    this.drawPart("result", [puzzle.solution, puzzle.cover, puzzle.corrections, puzzle.laid, puzzle.is_stale], () => puzzle.solution && resultSection(store));
    this.drawPart("photos", [puzzle.photos, puzzle.box, puzzle.solution, puzzle.is_stale, waiting], () => photosSection(store, waiting));
    const canSolve = !job && hasPhotos && (!puzzle.solution || puzzle.is_stale);
    this.drawPart("dock", [canSolve, sending.length, !puzzle.solution], () => canSolve && this.solveButton());
    if (job) showJob(this.bar, job.state === "waiting" ? { ...job, state: "running", stage: "Looking at the photos" } : job, JOB_WORDS[job.kind]);
    else this.bar.hide();
  }

  alerts(errors) {
    const { store } = this;
    const isSaidAlready = errors.some((words) => words.endsWith(store.trouble));
    return [
      store.trouble && !isSaidAlready && notice("bad", store.trouble),
      errors.length > 0 && notice("bad.listed",
        h("div", {}, errors.map((words) => h("p", {}, words))),
        actions(store.unsent.some(({ file }) => file) && button("Send again", () => store.sendAgain(), ".primary"), button("Dismiss", () => store.dismiss())),
      ),
    ];
  }

  heading() {
    const name = h("input.title", { value: this.store.puzzle.name, ariaLabel: "Name of the puzzle", name: "name", maxLength: 100 });
    name.onchange = () => name.value.trim() && this.store.rename(name.value.trim());
    return [h("a.quiet", { href: "#/" }, "‹ All puzzles"), h("h1", {}, name)];
  }

  solveButton() {
    const { sending, puzzle, solve } = this.store;
    const words = sending.length ? "Sending photos…" : puzzle.solution ? "Solve again" : "Solve";
    return enabledIf(!sending.length, button(words, () => solve(), ".primary.large"));
  }

  footer() {
    const { store } = this;
    const [words, consequence] = store.puzzle?.is_linked
      ? ["Forget", "It will leave this list. Its folder stays where it is, with your progress."]
      : ["Delete", "Its photos, its guide and your progress will be gone for good."];
    async function remove() {
      if (await store.delete()) location.hash = "#/";
    }
    const confirm = () => dialog(`${words} this puzzle?`,
      h("p", {}, consequence),
      actions(button("Keep it", null, ".closes"), button(`${words} it`, remove, ".danger.closes")),
    );
    return actions(h("a.button", { href: `/api/${store.path}/download`, download: "" }, "Download the puzzle"), button(`${words} the puzzle`, confirm));
  }
}
