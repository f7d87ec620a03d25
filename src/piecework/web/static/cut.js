// Design a jigsaw for a laser cutter, or check and repair a cut file.
import { Bar, actions, button, counted, fill, h, notice, picker, zoomable } from "./dom.js";
import { call, follow, upload } from "./server.js";

const MATERIALS = {
  "plywood-3": "Plywood, 3 mm",
  "plywood-6": "Plywood, 6 mm",
  "mdf-3": "MDF, 3 mm",
  "mdf-6": "MDF, 6 mm",
  "acrylic-3": "Acrylic, 3 mm",
  "acrylic-6": "Acrylic, 6 mm",
  card: "Card",
};
const DOWNLOADS = [["-print.pdf", "Picture to print"], [".svg", "SVG"], [".dxf", "DXF"], [".pdf", "PDF"]];
const MOST_FAULTS = 12;

export const cutPage = () => new CutPage().element;

const field = (words, control) => h("label.field", {}, words, control);
const choice = (name, options) => h("select", { name }, Object.entries(options).map(([value, words]) => new Option(words, value)));

class CutPage {
  constructor() {
    Object.assign(this, { bar: new Bar(), errors: h("div"), whimsies: [], seed: 0 });
    this.outcome = h("section.stack.close", {}, h("div.placeholder.quiet", {}, "Your cut will be shown here."));
    const forms = { "Design a puzzle": this.designForm(), "Check a cut file": this.checkForm() };
    const tabs = Object.keys(forms).map((words) => button(words, () => open(words)));
    const open = (chosen) => tabs.forEach((tab) => {
      tab.ariaPressed = tab.name === chosen;
      forms[tab.name].hidden = tab.name !== chosen;
    });
    open("Design a puzzle");
    this.element = h("div.stack", {},
      h("h1", {}, "Cut your own"),
      h("div.halves.uneven", {}, h("div.stack.close", {}, h("div.tabs", {}, tabs), Object.values(forms), this.errors), this.outcome),
      h("div.dock", {}, this.bar.element),
    );
  }

  designForm() {
    const [shapes, pictureRow] = [h("div.chips"), h("div.row")];
    const chip = (whimsy, face) => {
      const element = h("button.chip", { type: "button", title: whimsy.name, ariaLabel: whimsy.name, ariaPressed: whimsy.isChosen }, face);
      element.onclick = () => (element.ariaPressed = whimsy.isChosen = !whimsy.isChosen);
      this.whimsies.push(whimsy);
      shapes.append(element);
    };
    call("GET", "whimsies").then(
      (names) => names.forEach((name) => chip({ name, isChosen: false }, h("img", { src: `/whimsies/${name}.svg`, alt: "" }))),
      (error) => fill(this.errors, notice("bad", error.message)),
    );
    const addOwn = (files) => files.forEach((file) => chip({ name: file.name, file, isChosen: true }, file.name));
    const setPicture = (file) => {
      this.picture = file;
      fill(pictureRow, file
        ? [h("span", {}, file.name), button("Remove", () => setPicture(null), ".small")]
        : picker("Add a picture to print", ([chosen]) => setPicture(chosen), { kind: ".small" }));
    };
    setPicture(null);

    const form = h("form.panel.stack.close", {},
      h("div.pair", {},
        field("Size", h("input", { name: "size", value: "300 x 200 mm", required: true })),
        field("Pieces", h("input", { name: "pieces", type: "number", value: 30, min: 2, required: true })),
        field("Style", choice("style", { organic: "Organic", classic: "Classic" })),
        field("Shape", choice("shape", { rectangle: "Rectangle", round: "Round" })),
      ),
      field("Material", choice("material", MATERIALS)),
      h("fieldset", {}, h("legend", {}, "Pieces shaped like things"), shapes, picker("Add your own", addOwn, { kind: ".small", accept: ".svg,.dxf,image/*", multiple: true })),
      pictureRow,
      h("button.primary.large", {}, "Make the cut"),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      this.design(form);
    };
    return form;
  }

  checkForm() {
    const form = h("form.panel.stack.close", { onsubmit: (event) => event.preventDefault() },
      h("p", {}, "Find thin necks, gaps and lines cut twice in an SVG or DXF from any program, and mend them."),
      field("Material", choice("material", MATERIALS)),
      field("Width, if not as drawn", h("input", { name: "width", placeholder: "400 mm" })),
      picker("Choose a cut file", ([file]) => this.mend(form, file, false), { kind: ".primary.large", accept: ".svg,.svgz,.dxf" }),
    );
    return form;
  }

  design(form) {
    const { size, pieces, style, shape, material } = Object.fromEntries(new FormData(form));
    const again = button("Try another", () => this.design(form, (this.seed += 1)));
    this.run("Drawing", async () => call("POST", "cut/make", {
      size, style, material, pieces: Number(pieces), is_round: shape === "round", seed: this.seed,
      whimsies: await Promise.all(this.whimsies.filter((each) => each.isChosen).map(({ name, file }) => (file ? upload(file) : name))),
      picture: this.picture && (await upload(this.picture)),
    }), () => again);
  }

  mend(form, file, repair) {
    const offer = (report) => !repair && report.faults.length > 0 && button("Repair it", () => this.mend(form, file, true), ".primary");
    this.run("Checking", async () => call("POST", "cut/mend", { ...Object.fromEntries(new FormData(form)), upload: await upload(file), repair }), offer);
  }

  async run(words, start, nextStep) {
    if (this.isBusy) return;
    this.isBusy = true;
    fill(this.errors);
    this.bar.show(`${words}…`);
    try {
      const job = await follow(await start(), this.bar, words);
      if (job) this.show(job.result, nextStep(job.result));
    } catch (error) {
      fill(this.errors, notice("bad", error.message));
      this.errors.scrollIntoView({ block: "nearest" });
    }
    this.bar.hide();
    this.isBusy = false;
  }

  show({ pieces, width_mm: width, height_mm: height, cut_length_mm: length, faults, mended, notes, files }, nextStep) {
    const pictures = files.filter((address) => address.endsWith(".png"));
    const links = files.flatMap((address) => {
      const words = DOWNLOADS.find(([ending]) => address.endsWith(ending))?.[1];
      return words ? h(words === "SVG" ? "a.button.primary" : "a.button", { href: address, download: "" }, words === "SVG" ? "Download SVG" : words) : [];
    });
    fill(this.outcome,
      h("div.framed", {}, zoomable("The cut", faults.length ? pictures[0] : pictures.at(-1))),
      h("h2", {}, `${counted(pieces, "piece")} `, h("small.quiet", {}, `${Math.round(width)} × ${Math.round(height)} mm, ${(length / 1000).toFixed(1)} m of cut`)),
      faults.length
        ? notice("bad", h("div", {}, h("strong", {}, `${counted(faults.length, "fault")}, ringed in the picture`),
            h("ol", {}, faults.slice(0, MOST_FAULTS).map(({ kind, message }) => h("li", {}, `${kind}: ${message}`)))))
        : notice("fine", mended.length ? `Mended ${counted(mended.length, "fault")}. None is left.` : "No faults found."),
      notes.map((words) => h("p.quiet", {}, words)),
      actions(links, nextStep),
      links.length > 0 && h("p.quiet", {}, "The limits for each material are a starting guess. Cut a small test first."),
    );
    this.outcome.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
}
