// One's own account, and for an admin everyone's.
import { api } from "./api.js";
import { ask, closeButton, dialog, fill, form, grid, h, panel, select, toast } from "./dom.js";
import { connect, may, store } from "./store.js";

const ROLES = [
  ["viewer", "Viewer: looks"],
  ["operator", "Operator: also decides and snoozes"],
  ["admin", "Admin: also sets up"],
];

function ownAccount() {
  const password = (name, autocomplete) => h("input", { name, type: "password", autocomplete, required: true });
  async function change({ again, ...passwords }, button) {
    if (again !== passwords.new) throw new Error("The two new passwords differ.");
    await api("password", "PUT", passwords);
    button.form.reset();
    connect();
    toast("The password is changed, and your other logins have ended.");
  }
  return panel(
    "Change your password",
    form(
      "form.row.fields",
      change,
      h("label", "Present password", password("old", "current-password")),
      h("label", "New, of 12 characters or more", password("new", "new-password")),
      h("label", "New, again", password("again", "new-password")),
      h("button", "Change"),
    ),
  );
}

async function everyone() {
  const list = h("div");

  async function grant(fields) {
    const { name, password } = await api("accounts", "POST", fields);
    await draw();
    dialog(`The password for ${name}`, [
      h("code", password),
      h("p.dim", "It is shown only this once."),
      closeButton("Done"),
    ]);
  }

  const roleField = (role) => h("label", "Role", select({ name: "role" }, ROLES, role));
  const add = () =>
    ask(
      "Add an account",
      "Add",
      grant,
      h("label", "Name", h("input", { name: "name", required: true })),
      roleField("operator"),
    );
  const renew = ({ name, role }) =>
    ask(`New password for ${name}`, "Renew", (fields) => grant({ name, ...fields }), roleField(role));
  const revoke = ({ name }) =>
    ask(
      `Revoke ${name}?`,
      "Revoke",
      () => api(`accounts/${encodeURIComponent(name)}`, "DELETE").then(draw),
      h("p", "Their open pages are logged out at once."),
    );

  function row(account) {
    const buttons = [
      h("button", { onclick: () => renew(account) }, "New password or role"),
      !account.revoked && h("button", { onclick: () => revoke(account) }, "Revoke"),
    ];
    return [
      account.name,
      account.revoked ? h("span.tag", "revoked") : account.role,
      account.name !== store.user.name && h(".row", buttons),
    ];
  }

  const draw = async () => fill(list, grid(["Name", "Role", ""], (await api("accounts")).map(row)));
  return panel("Accounts", await draw(), h(".row", h("button.primary", { onclick: add }, "Add an account")));
}

export async function accountsView() {
  const logOut = () => api("session", "DELETE").then(() => location.assign("/login"));
  const heading = h(
    ".row",
    h("h1", store.user.name),
    h("span.tag", store.user.role),
    h("span.grow"),
    h("button", { onclick: logOut }, "Log out"),
  );
  return h(".page.stack", heading, ownAccount(), may("admin") && (await everyone()));
}
