// Setting up a table: aim the camera, draw the zones, choose the house rules, and send it all to the device.
import { api } from "./api.js";
import { Camera } from "./camera.js";
import { fill, form, h, panel, select, toast } from "./dom.js";
import { Editor } from "./editor.js";
import { bindKeys } from "./keys.js";
import { rulesForm, tools, zoneList } from "./setup_forms.js";
import { on, store } from "./store.js";
import { spaced, stateName } from "./words.js";

const DOMAINS = [
  ["blackjack", "Blackjack table"],
  ["desk", "Desk"],
];
const NUDGE = 0.002;
/** Unsent work by table, so that a look at an alert does not lose it. */
const drafts = new Map();

addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

function holdButton(camera) {
  const onclick = ({ target }) => (target.ariaPressed = camera.held = !camera.held);
  return h("button", { "aria-pressed": "false", onclick }, "Hold the picture");
}

function cameraState(id, signal) {
  const [label, accept] = [
    h("span"),
    h("button", { onclick: () => api(`tables/${id}/confirm`, "POST") }, "The zones still fit"),
  ];
  function draw() {
    const table = store.tables.get(id);
    fill(label, h(`span.tag.${table.state}`, stateName(table)));
    accept.hidden = table.health !== "moved";
  }
  draw();
  on("tables", draw, signal);
  return [label, accept];
}

function bindEditorKeys(editor, signal) {
  const remove = () => editor.chosen !== null && editor.remove(editor.chosen);
  const arrows = { ArrowLeft: [-NUDGE, 0], ArrowRight: [NUDGE, 0], ArrowUp: [0, -NUDGE], ArrowDown: [0, NUDGE] };
  const nudges = Object.fromEntries(Object.entries(arrows).map(([key, by]) => [key, () => editor.nudge(by)]));
  bindKeys(
    {
      ...nudges,
      Enter: () => editor.finish(),
      Escape: () => editor.use(),
      Delete: remove,
      Backspace: remove,
      u: () => editor.undo(),
    },
    signal,
  );
}

export async function setupView({ id, signal }) {
  const { scene, ...choices } = await api(`tables/${id}/scene`);
  let sent = JSON.stringify({ domain: scene.domain, rules: scene.rules, zones: scene.zones });
  const draft = JSON.parse(drafts.get(id) ?? sent);
  const camera = new Camera(id, signal);
  const editor = new Editor(camera, draft.zones, changed);
  const [toolbar, list, general, state] = [h(".row"), h("ul.zones"), h(".stack"), h("span.dim")];
  const rules = panel("House rules", h(".stack.rules", rulesForm(choices.rules, draft.rules, changed)));
  let [checked, problems] = [null, []];

  function showProblems() {
    editor.wrong = problems.flatMap(({ zones }) => zones ?? []);
    fill(list, zoneList(editor, problems));
    fill(
      general,
      problems.map(({ text }) => h("p.problem", spaced(text))),
    ).hidden = !problems.length;
    send.disabled = problems.length > 0;
  }

  async function changed() {
    const text = JSON.stringify(Object.assign(draft, { zones: editor.zones }));
    if (text === sent) drafts.delete(id);
    else drafts.set(id, text);
    fill(state, text === sent ? "As on the device" : "Not sent yet");
    fill(toolbar, tools(editor, draft.domain, choices));
    rules.hidden = draft.domain !== "blackjack";
    showProblems();
    if (text === checked) return;
    checked = text;
    const found = await api("drafts/check", "POST", draft);
    if (text !== checked) return;
    problems = found;
    showProblems();
    editor.draw();
  }

  async function push() {
    const text = JSON.stringify(draft);
    await api(`tables/${id}/scene`, "PUT", draft);
    sent = text;
    toast("The device has the new set-up, and starts watching afresh.");
    await changed();
  }

  const send = h("button.primary", "Send to the device");
  const domain = select(
    { "aria-label": "What the camera watches", onchange: ({ target }) => changed((draft.domain = target.value)) },
    DOMAINS,
    draft.domain,
  );
  await changed();
  bindEditorKeys(editor, signal);
  return h(
    ".page.setup",
    h(
      "header.row",
      h("h1", "Set up ", h("a", { href: `#/table/${id}` }, id)),
      cameraState(id, signal),
      h("span.grow"),
      camera.note,
      holdButton(camera),
    ),
    h(".stack", toolbar, camera.element),
    h(".stack", h(".panel.stack", domain, general, form("form.row", push, send, state)), panel("Zones", list), rules),
  );
}
