// The guide: a photo, the puzzle, and a mode that says what to mark in them.
import { showMenu, tellOfChanges } from "./dialogs.js";
import { button, enabledIf, h, ignoreDoubleTaps, refill } from "./elements.js";
import { hintsMode } from "./hints-mode.js";
import { lookUpMode } from "./look-up-mode.js";
import { waitingPieces } from "./order.js";
import { Panes } from "./panes.js";
import { sortMode } from "./sort-mode.js";
import { GuideState } from "./state.js";
import { stepsMode } from "./steps-mode.js";
import { recall, remember } from "./storage.js";

const MODES = { hints: hintsMode, steps: stepsMode, sort: sortMode, "look-up": lookUpMode };
const STILL = "still";

/** A `host` may `correct(name, other)` a join itself, and may give the `menu()` more to offer. */
export function startGuide(root, state, host = {}) {
  return new Guide(root, state, host);
}

/** Start the guide of a saved file, whose pictures are in its overview. */
export function startSavedGuide() {
  const contents = JSON.parse(document.getElementById("contents").textContent);
  const overview = document.getElementById("overview");
  const sheets = [contents.picture, ...contents.photos.map(({ sheet }) => sheet)];
  overview.querySelectorAll("image").forEach((image, index) => (sheets[index].url = image.getAttribute("href")));
  overview.remove();
  const storageKey = `piecework-${contents.key}`;
  const state = new GuideState(contents, storageKey);
  carryOverStep(state, storageKey, contents.numbered_order);
  startGuide(document.querySelector(".guide"), state);
}

/** The first release stored only the number of a step, or put it in the address. */
function carryOverStep(state, storageKey, numberedOrder) {
  const step = recall(storageKey) ?? Number(location.hash.slice(1));
  const laid = numberedOrder.slice(0, step || 0).map((name) => state.puzzle.byName.get(name)).filter(Boolean);
  if (!laid.length) return;
  state.progress.set(laid.map((piece) => ["laid", piece, 1]));
  remember(storageKey, 0);
}

class Guide {
  constructor(root, state, host) {
    Object.assign(this, { state, host, part: (id) => root.querySelector(`#${id}`) });
    this.panes = new Panes(this.part("photo"), this.part("picture"), state, {
      onTap: (...tap) => this.tap(...tap),
      onDrawn: (pane, showsAll) => this.#nameZoomButton(pane, showsAll ? "Zoom in" : "Show all"),
    });
    const wanted = location.hash.slice(1);
    state.mode = !state.puzzle.inOrder.length ? "look-up" : Object.hasOwn(MODES, wanted) ? wanted : "steps";
    this.#wireControls();
    state.addEventListener("change", () => this.#draw());
    this.#draw();
    if (state.changes?.isAny) tellOfChanges(state);
  }

  tap(pane, piece, point) {
    MODES[this.state.mode].onTap(this.state, pane, piece, point);
  }

  #wireControls() {
    const { part, state, panes } = this;
    ignoreDoubleTaps();
    part("menu").onclick = () => showMenu(state, this.host);
    for (const pane of ["photo", "picture"]) part(`${pane}-zoom`).onclick = () => panes.toggleZoom(pane);
    part("photo-choice").onchange = ({ target: { value } }) => value !== STILL && state.update({ photo: Number(value), still: null });
    addEventListener("keydown", (event) => {
      if (state.mode !== "steps" || event.repeat || event.altKey || event.metaKey || event.target.closest("input, select, dialog")) return;
      if (event.key === "ArrowRight" && state.offered) state.lay(state.offered);
      if (event.key === "ArrowLeft") state.undo();
    });
  }

  #draw() {
    const { part, state, host } = this;
    const mode = MODES[state.mode];
    if (location.hash !== `#${state.mode}`) history.replaceState(history.state, "", `#${state.mode}`);
    this.scene = mode.scene(state);
    // The user may leaf through the photos, until the scene turns to something new.
    const subject = JSON.stringify([state.mode, this.scene.photo, this.scene.chosen?.name, this.scene.rings?.[0]?.name, state.stage]);
    if (subject !== this.subject) state.photo = this.scene.photo ?? state.photo;
    this.subject = subject;

    const total = state.puzzle.inOrder.length;
    part("laid-count").textContent = total ? `${total - waitingPieces(state).length} of ${total} laid` : "";
    part("top-key").hidden = !this.scene.chosen?.hasPlace;
    refill(part("modes"), Object.entries(MODES).map(([name, each]) => this.#modeButton(name, each.title)));
    refill(part("words"), mode.words(state));
    refill(part("buttons"), mode.buttons(state, host));
    this.#drawPhotoChoice();
    this.panes.show(this.scene);
  }

  #nameZoomButton(pane, words) {
    const control = this.part(`${pane}-zoom`);
    if (control.textContent !== words) control.textContent = words;
  }

  #modeButton(name, title) {
    const { state } = this;
    const control = Object.assign(button(title, () => state.update({ mode: name })), { ariaPressed: name === state.mode });
    return enabledIf(name === "look-up" || state.puzzle.inOrder.length, control);
  }

  #drawPhotoChoice() {
    const { puzzle, still, photo } = this.state;
    const options = puzzle.photos.map(({ letter, source }, value) => h("option", { value }, `Photo ${letter}: ${source}`));
    refill(this.part("photo-choice"), still && h("option", { value: STILL }, still.title), options);
    this.part("photo-choice").value = still ? STILL : photo;
  }
}
