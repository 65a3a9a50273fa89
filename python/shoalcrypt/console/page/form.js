// The form, and the dialog that picks a file for it.

import { ask, byId, complaint, count, element, setText, size, visible } from "./common.js";

const form = byId("form");
const picker = byId("picker");
/** The true name of each picked file, by the way it is shown. A text field cannot hold them all. */
const trueNames = new Map();
let cpus = "";
let formats = [];

export function fields() {
  const values = Object.fromEntries(new FormData(form));
  for (const name of ["file", "key"]) values[name] = trueNames.get(values[name]) ?? values[name];
  return values;
}

export function forgetPassphrase() {
  for (const input of form.querySelectorAll("[type=password]")) input.value = "";
}

export function showForm(state, isBusy) {
  ({ cpus, formats } = state);
  if (!byId("cipher").length) offerSuites(state.suites);
  byId("no-credentials").hidden = state.has_credentials;
  byId("start").disabled = isBusy;
  byId("cancel").disabled = !isBusy;
  adapt();
}

/** The default is sent as no choice, so that an output that ends in .age gets age's own cipher. */
function offerSuites(suites) {
  const options = suites.map(
    ([name, isBroken], index) => new Option(isBroken ? `${name} (broken)` : name, index ? name : ""),
  );
  byId("cipher").replaceChildren(...options);
  const broken = suites.filter(([, isBroken]) => isBroken).map(([name]) => name);
  byId("allow-broken").dataset.when = `action=encrypt cipher=${broken}`;
}

/** Shows each `data-when="field=this,that"` part only while its conditions hold. */
function adapt() {
  const value = (name) => form.elements[name].value;
  for (const part of form.querySelectorAll("[data-when]")) {
    const conditions = part.dataset.when.split(" ").map((condition) => condition.split("="));
    part.hidden = !conditions.every(([name, values]) => values.split(",").includes(value(name)));
  }
  for (const control of form.querySelectorAll("input, select")) {
    control.disabled = control.closest("[hidden]") !== null;
  }
  const file = value("file");
  const stem = file.match(new RegExp(`^(.+)\\.(${formats.join("|")})$`, "i"))?.[1] ?? "";
  const sealed = file && `${file}.${formats[0]}`;
  byId("output").placeholder = value("action") === "encrypt" ? sealed : stem;
  byId("workers").placeholder = value("place") === "address" ? "all" : cpus;
}

async function browse(input, path) {
  let listing = { entries: [] };
  try {
    listing = await ask("list", [".", ...path].join("/"));
    const more = listing.left_out && `${count(listing.left_out)} more: type the name instead.`;
    setText("picker-note", more || (listing.entries.length ? "" : "This folder is empty."));
  } catch (error) {
    setText("picker-note", complaint(error));
  }
  const rows = listing.entries.map(({ name, bytes }) =>
    bytes === null
      ? row(`${name}/`, "", () => browse(input, [...path, name]))
      : row(name, size(bytes), () => pick(input, [...path, name].join("/"))),
  );
  if (path.length) rows.unshift(row("../", "", () => browse(input, path.slice(0, -1))));
  setText("picker-path", byId("folder").textContent + visible(path.join("/")));
  byId("picker-entries").replaceChildren(...rows);
  if (!picker.open) picker.showModal();
  rows[0]?.firstChild.focus();
}

function row(name, note, choose) {
  const parts = [element("span", "name", visible(name)), element("span", "quiet", note)];
  const button = element("button", note ? "" : "folder", ...parts);
  button.addEventListener("click", choose);
  return element("li", "", button);
}

function pick(input, name) {
  input.value = visible(name);
  trueNames.set(input.value, name);
  picker.close();
  adapt();
}

form.addEventListener("input", adapt);
for (const button of form.querySelectorAll("[data-browse]")) {
  button.addEventListener("click", () => browse(byId(button.dataset.browse), []));
}
adapt();
