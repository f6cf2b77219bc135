// The table of options as a form. Before the first take its values wait; after it, each is a change.

/** @import { Asked, Option, Value } from "./types.js" */
import { chooseFile } from "./drops.js";
import { tell } from "./messages.js";
import { session, setup } from "./session.js";
import { capitalised, setText, showList } from "./widgets.js";

// These have controls of their own: the prompt's box, the timeline, the mixer and the export.
const ELSEWHERE = "prompt hit scene sound level bars parts lock unlock formats bit_depth".split(
  " ",
);

/** @type {Map<string, { value: Value, text: string }>} What the first takes will be asked for. */
const waiting = new Map();

/** @returns {Asked} */
export function firstRequest() {
  const options = Object.fromEntries([...waiting].map(([name, { value }]) => [name, value]));
  const prompt = byId("prompt", HTMLTextAreaElement).value.trim();
  return { title: "First ideas", options: prompt ? { ...options, prompt } : options };
}

/**
 * @param {string} name
 * @param {Value} value "auto" leaves it to vbgm.
 * @param {string} [text] How to say the value.
 */
export async function setOption(name, value, text = String(value)) {
  const option = /** @type {Option} */ (setup.options.find((each) => each.name === name));
  const title = `${option.title}: ${text}`;
  // While the first takes are being made it is too late for them, so the change waits for one.
  const isChange = session.take || session.state?.tasks.length;
  if (!session.take && value === "auto") {
    waiting.delete(name);
  } else if (!session.take) {
    waiting.set(name, { value, text });
    if (name === "model") for (const each of ["genre", "instruments"]) waiting.delete(each);
    if (option.file && !isChange) tell(title, "It will be used for your first takes", false);
  }
  if (isChange && (value !== "auto" || option.in_brief)) {
    await session.change({ title, options: { [name]: value } });
  }
  show(true);
}

/** @param {Option} option */
function valueOf({ name, file }) {
  const { value, text } = waiting.get(name) ?? {};
  return session.take ? session.take.given[name] : file || Array.isArray(value) ? text : value;
}

/** @param {Option} option */
function choicesOf(option) {
  const model = session.take?.model ?? String(waiting.get("model")?.value ?? "band");
  return option.model_choices[model] ?? option.choices;
}

/**
 * @param {Option} option
 * @returns {{ control: HTMLElement, update: (value: string, chosen: string) => void }}
 */
function controlFor(option) {
  const { name, kind, bounds } = option;
  if (option.file) {
    const control = make("button", { type: "button", onclick: () => chooseFile(name) });
    const update = (/** @type {string} */ value) =>
      setText(
        control,
        { "": "Choose…", false: "Choose…", true: "In use. Replace…" }[value] ?? value,
      );
    return { control, update };
  }
  if (kind === "flag") {
    const control = make("input", { type: "checkbox" });
    control.onchange = () => setOption(name, control.checked, control.checked ? "on" : "off");
    return {
      control,
      update: (value) => (control.checked = (value || `${option.default}`) === "true"),
    };
  }
  if (kind === "choice") {
    const control = make("select", { onchange: () => setOption(name, control.value) });
    /** @type {(value: string, chosen: string) => void} */
    const update = (value, chosen) => {
      const choices = choicesOf(option).map((each) => new window.Option(capitalised(each), each));
      control.replaceChildren(new window.Option(chosen, "auto"), ...choices);
      control.value = value || "auto";
    };
    return { control, update };
  }
  if (kind === "names") return partsControl(option);
  if (kind === "number") {
    const [min, max, step] = [...bounds, bounds[1] > 1 ? 1 : 0.05].map(String);
    const slider = make("input", { type: "range", min, max, step, ariaLabel: option.title });
    const reading = make("output", { ariaHidden: "true" });
    const unit = option.metavar === "DB" ? " dB" : "";
    slider.oninput = () => (reading.value = slider.value + unit);
    slider.onchange = () => setOption(name, slider.value, slider.value + unit);
    const update = (/** @type {string} */ value) => {
      slider.value = value || String(option.default ?? 0);
      reading.value = value || option.default !== null ? slider.value + unit : "Auto";
    };
    return { control: make("span", { className: "slider" }, slider, reading), update };
  }
  const control = make("input", { autocomplete: "off", spellcheck: false });
  control.onchange = () => setOption(name, control.value.trim() || "auto");
  return {
    control,
    update: (value, placeholder) => Object.assign(control, { value, placeholder }),
  };
}

/** @param {Option} option */
function partsControl(option) {
  const control = make("span", { className: "chips", role: "group", ariaLabel: option.title });
  control.onchange = () => {
    const names = [...control.querySelectorAll("input")].filter((box) => box.checked);
    const value = names.map((box) => box.value).join(", ");
    setOption(option.name, value || "auto");
  };
  const update = (/** @type {string} */ value) => {
    const playing = (value || (session.take?.chosen[option.name] ?? "")).split(/, ?/);
    showList(control, choicesOf(option), String, (part) => {
      const box = make("input", { type: "checkbox", value: part });
      return {
        element: make("label", {}, box, part),
        update: () => (box.checked = playing.includes(part)),
      };
    });
    for (const box of control.querySelectorAll("input")) box.checked = playing.includes(box.value);
  };
  return { control, update };
}

/** @param {Option} option */
function rowFor(option) {
  const { control, update } = controlFor(option);
  const label = make("label", { htmlFor: (control.id = `option-${option.name}`) }, option.title);
  const ariaLabel = `Leave to vbgm: ${option.title}`;
  const reset = make("button", { type: "button", className: "flat icon", ariaLabel }, "↺");
  reset.title = ariaLabel;
  reset.onclick = () => setOption(option.name, "auto");
  (control.querySelector("input") ?? control).ariaDescription = option.help;
  const element = make("div", { className: "option", title: option.help }, label, control, reset);
  let shown = "";
  return {
    element,
    /** @param {boolean} again Even if nothing is new, as after a value that was refused. */
    update(again) {
      const { take } = session;
      const [value, chosen] = [String(valueOf(option) ?? ""), take?.chosen[option.name]];
      const offered = option.commands.includes(take ? "revise" : "score");
      element.hidden = !offered || (option.name === "model" && Boolean(take));
      reset.hidden = ["", "false"].includes(value) || option.kind === "flag";
      const now = JSON.stringify([value, chosen, choicesOf(option)]);
      if (again || now !== shown) update(value, chosen ? `Auto: ${chosen}` : "Auto");
      shown = now;
    },
  };
}

const groups = Object.entries(setup.groups).map(([group, title]) => {
  const options = setup.options.filter((o) => o.group === group && !ELSEWHERE.includes(o.name));
  const rows = options.map(rowFor);
  const legend = make("legend", {}, title);
  return { rows, element: make("fieldset", {}, legend, ...rows.map(({ element }) => element)) };
});
byId("options").append(...groups.map(({ element }) => element));

function show(again = false) {
  if (session.take) waiting.clear();
  for (const { rows, element } of groups) {
    for (const row of rows) row.update(again);
    element.hidden = rows.every((row) => row.element.hidden);
  }
}

session.on(["take"], () => show());
