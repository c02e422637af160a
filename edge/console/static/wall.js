// Every table as a tile. Tiles keep their places, except on a floor too large to see at once.
import { liveView } from "./camera.js";
import { progress } from "./desk.js";
import { fill, h } from "./dom.js";
import { Felt, followFelts } from "./felt.js";
import { isSnoozed, may, on, store } from "./store.js";
import { byName, mean, stateName } from "./words.js";

const AT_A_GLANCE = matchMedia("(max-width: 900px)").matches ? 8 : 48;
const IDLE_S = 300;

const isPlaying = (table) => ["ok", "unseen"].includes(table.state) && store.pulse.time - table.last_round_at < IDLE_S;

class Tile {
  felt = new Felt();
  #shown;

  constructor(id) {
    this.element = h("a.tile", { href: `#/table/${id}`, "data-table": id });
  }

  show(table, alerts) {
    const [snoozed, playing] = [isSnoozed(table.id), isPlaying(table)];
    const content = JSON.stringify([table, alerts.length, snoozed, playing]);
    this.felt.accused = alerts.map((alert) => alert.seat);
    if (content === this.#shown) return;
    this.#shown = content;
    this.element.className = `tile ${table.state} ${table.state !== "ok" ? "trouble" : alerts.length ? "alerting" : ""}`;
    const heading = [
      h("strong.grow", table.id),
      table.warnings.length > 0 && h("span.tag.doubtful", { title: table.warnings.join("\n") }, "warning"),
      snoozed && h("span.tag", "snoozed"),
      alerts.length > 0 && h("b.count", alerts.length),
    ];
    const verdicts = h(
      ".verdicts.grow",
      { title: "The last rounds" },
      table.verdicts.map((verdict) => h(`i.${verdict}`)),
    );
    const pace = playing
      ? `${table.playing}/${table.seats} seats · ${Math.round(table.pace)}/h`
      : table.verdicts.length
        ? "no recent rounds"
        : "no rounds yet";
    const footing = [
      verdicts,
      h("span.dim", table.domain === "blackjack" ? pace : table.plan ? progress(table.plan) : table.domain),
    ];
    fill(
      this.element,
      h(".row", heading),
      this.felt.element,
      h(".row", footing),
      table.state !== "ok" && h(".state", stateName(table)),
    );
  }
}

function figures(tables) {
  const count = (state) => tables.filter((table) => table.state === state).length;
  const figure = (value, label, look = "") => h(`span.figure.${look}`, h("b", value), h("span", label));
  const pace = mean(tables.filter(isPlaying).map((table) => table.pace));
  return [
    figure(`${count("ok")}/${tables.length}`, "watched"),
    pace !== null && figure(Math.round(pace), "rounds an hour"),
    ["offline", "blind", "unseen", "unzoned"].map((state) => count(state) > 0 && figure(count(state), state, "warn")),
  ];
}

export function wall(signal) {
  const [tiles, visible] = [new Map(), new Map()];
  const [totals, list] = [h(".row.grow", { style: "gap: 4px 20px" }), h(".tiles")];
  const filter = h("input", {
    type: "search",
    placeholder: "Find a table",
    "aria-label": "Find a table",
    oninput: draw,
  });
  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const id = target.dataset.table;
      if (isIntersecting) visible.set(id, tiles.get(id).felt);
      else visible.delete(id);
    }
  });

  function tileOf(id) {
    if (!tiles.has(id)) watcher.observe(tiles.set(id, new Tile(id)).get(id).element);
    return tiles.get(id);
  }

  function draw() {
    const all = [...store.tables.values()];
    const alerts = Map.groupBy(
      [...store.queue.values()].filter(({ kind }) => kind === "alert"),
      ({ device }) => device,
    );
    const tables = all.filter(({ id }) => id.toLowerCase().includes(filter.value.trim().toLowerCase()));
    const calm = (table) => tables.length <= AT_A_GLANCE || (table.state === "ok" && !alerts.has(table.id));
    tables.sort((one, other) => calm(one) - calm(other) || byName(one.id, other.id));
    tables.forEach((table) => tileOf(table.id).show(table, alerts.get(table.id) ?? []));
    const elements = tables.map(({ id }) => tileOf(id).element);
    if (!tables.length)
      fill(list, h("p.empty", all.length ? "No table has that name." : "No table has called in yet."));
    else if (list.children.length !== tables.length || elements.some((one, i) => one !== list.children[i]))
      fill(list, elements);
    list.className = `tiles ${tables.length <= 6 ? "few" : ""}`;
    fill(totals, figures(all));
  }

  draw();
  on("pulse", draw, signal);
  followFelts(() => visible, signal);
  signal.addEventListener("abort", () => watcher.disconnect());
  const [own] = store.local && may("operator") ? store.tables.keys() : [];
  const setUp = own && may("admin") && h("a.button", { href: `#/setup/${own}` }, "Set up");
  return h("section.wall", h("header.row", totals, own ? setUp : filter), own && liveView(own, signal), list);
}
