// The controls beside the picture: tools, the list of zones, and the house rules.
import { ask, h, select } from "./dom.js";
import { zoneLabel } from "./editor.js";
import { FIRST_FRAME } from "./layout.js";
import { spaced } from "./words.js";

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const button = (label, onclick, look = "") => h(`button.${look}`, { onclick }, label);

function askZone(editor, domain, { seat_roles: seatRoles, table_roles: tableRoles }) {
  async function begin({ role, seat }) {
    const seated = domain === "blackjack" && seatRoles.includes(role);
    editor.use({ sketch: { role: role.trim(), ...(seated && { seat: Number(seat) }), polygon: [] } });
    setTimeout(() => document.activeElement.blur());
  }
  if (domain === "desk") {
    return ask(
      "Draw a zone",
      "Draw",
      begin,
      h("label", "What events are to call it", h("input", { name: "role", required: true, maxlength: 64 })),
    );
  }
  const seat = h(
    "label",
    "Seat, from the dealer's left",
    select(
      { name: "seat" },
      range(1, 16).map((number) => [number, number]),
    ),
  );
  const onchange = ({ target }) => (seat.hidden = !seatRoles.includes(target.value));
  const roles = [...seatRoles, ...tableRoles].map((role) => [role, spaced(role)]);
  ask("Draw a zone", "Draw", begin, h("label", "Role", select({ name: "role", onchange }, roles)), seat);
}

/** What can be done now, with a line that says how. */
export function tools(editor, domain, choices) {
  const { sketch, layout } = editor;
  const hint = (text) => h("span.dim.hint", text);
  if (sketch) {
    const how = hint(`Click each corner of ${zoneLabel(sketch)}, then the first again, or press Enter.`);
    return [button("Finish", () => editor.finish(), "primary"), button("Cancel", () => editor.use()), how];
  }
  if (layout) {
    const onchange = ({ target }) => editor.fit(Number(target.value), editor.layout.frame);
    const turn = () => editor.fit(layout.seats, [...editor.layout.frame.slice(1), editor.layout.frame[0]]);
    const seats = select(
      { "aria-label": "Seats", onchange },
      range(1, 7).map((count) => [count, `${count} seats`]),
      layout.seats,
    );
    const how = hint("Drag the layout and its four corners onto the table. Single zones can be moved afterwards.");
    return [
      button("Done", () => editor.use(), "primary"),
      seats,
      button("Turn", turn),
      button("Cancel", () => editor.undo()),
      how,
    ];
  }
  return [
    domain === "blackjack" && button("Place a layout", () => editor.fit(7, FIRST_FRAME)),
    button("Draw a zone", () => askZone(editor, domain, choices)),
    button("Undo", () => editor.undo()),
    domain === "desk" && !editor.zones.length
      ? hint("This is watched as a desk. For a ready layout of seats, choose Blackjack table.")
      : hint("Drag a zone or its corners. The device's own sightings are in yellow."),
  ];
}

export function zoneList(editor, problems) {
  const item = (zone, index) =>
    h(
      `li.${index === editor.chosen ? "chosen" : ""}`,
      button(zoneLabel(zone), () => editor.use({ chosen: index }), "quiet.grow"),
      h("button.quiet.dim", { "aria-label": `Remove ${zoneLabel(zone)}`, onclick: () => editor.remove(index) }, "×"),
      problems.filter(({ zones }) => zones?.includes(index)).map(({ text }) => h("p.problem", spaced(text))),
    );
  return editor.zones.length ? editor.zones.map(item) : h("li.dim", "None yet.");
}

/** Edits `rules` in place. The choices come from the rules' JSON Schema. */
export function rulesForm(schemas, rules, onchange) {
  return Object.entries(schemas).map(
    ([
      name,
      {
        anyOf: [schema],
        description,
      },
    ]) => {
      const values = schema.enum ?? (schema.type === "boolean" ? [true, false] : range(schema.minimum, schema.maximum));
      const options = values.map((value, index) => [index, value === true ? "Yes" : value === false ? "No" : value]);
      const choose = ({ target }) => onchange((rules[name] = values[target.value] ?? null));
      const menu = select({ name, onchange: choose }, [["unset", "Not set"], ...options], values.indexOf(rules[name]));
      return h("label", { title: description }, spaced(name), menu);
    },
  );
}
