// Building elements. Strings only ever become text nodes, so nobody's text can become markup.

const present = (value) => value !== null && value !== undefined && value !== false;

/** Replaces an element's children. Lists are flattened, and null and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

function build(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") element.style.cssText = value;
    else if (present(value)) element.setAttribute(name, value);
  }
  return fill(element, parts);
}

/** As in h("a.button", { href }, "Text"). */
export const h = (selector, ...parts) => build((tag) => document.createElement(tag), selector, parts);

export const svg = (selector, ...parts) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, parts);

/** `options` are [value, label] pairs. */
export function select(attributes, options, chosen) {
  return h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

export const tableRow = (cells) =>
  h(
    "tr",
    cells.map((cell) => h("td", cell)),
  );

export function grid(headings, rows, empty) {
  if (!rows.length) return h("p.empty", empty);
  return h(
    ".scroll",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headings.map((text) => h("th", text)),
        ),
      ),
      h("tbody", rows.map(tableRow)),
    ),
  );
}

export const panel = (title, ...children) => h("section.panel.stack", h("h2", title), children);

/** A form whose `submit` gets the fields and the button, and whose failure is shown in place. */
export function form(selector, submit, ...children) {
  const problem = h("p.problem", { role: "alert", hidden: true });
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    [element.ariaBusy, problem.hidden] = ["true", true];
    try {
      await submit(Object.fromEntries(new FormData(element)), event.submitter);
    } catch (error) {
      fill(problem, error.message).hidden = false;
    }
    element.ariaBusy = null;
  }
  const element = h(selector, { onsubmit }, children, problem);
  return element;
}

export function dialog(title, content) {
  const element = h("dialog", { onclose: () => element.remove() }, h(".stack", h("h1", title), content));
  document.body.append(element);
  element.showModal();
  return element;
}

export const closeButton = (label) =>
  h("button", { type: "button", onclick: (e) => e.target.closest("dialog").close() }, label);

/** A dialog with a form, which closes once `submit` has succeeded. */
export function ask(title, action, submit, ...children) {
  const buttons = h(".row", h("button.primary", action), closeButton("Cancel"));
  const element = dialog(
    title,
    form("form.stack", (fields) => submit(fields).then(() => element.close()), children, buttons),
  );
}

let toastTimer;

export function toast(text) {
  const element = fill(document.getElementById("toast"), text);
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 4000);
}

/** Repeats `work` while the view lasts and the tab shows. `pause` gets how long the work took. */
export async function repeat(signal, pause, work) {
  while (!signal.aborted) {
    const began = performance.now();
    // The banner already tells of a console that does not answer.
    if (!document.hidden) await work().catch(console.debug);
    await new Promise((resolve) => setTimeout(resolve, pause(performance.now() - began)));
  }
}
