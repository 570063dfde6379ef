// Forms are sent in the background. If one is refused, all that was typed or chosen is still there.
import { forgetTyping, refresh, refreshAround, showRefusal } from "./live.js";

export const senders = new Map(); // by a form's selector, for those that are not one request

const MOST_KEPT_ALIVE = 32_000; // bytes; a browser refuses more than 64 KiB of such requests at a time

// The console acts once for each key. A form keeps its key until it has had an answer that it acted.
const keys = new WeakMap();

function keyOf(form) {
  if (!keys.has(form)) keys.set(form, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  return keys.get(form);
}

export function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// The request leaves at once. Without files, it goes on even if the page is then left.
export async function send(form, data, onProgress = () => {}, address = form.getAttribute("action")) {
  data.set("_once", keyOf(form));
  const post = form.enctype === "multipart/form-data" ? postFiles : postFields;
  const { status, statusText, disposition, body } = await post(address, data, onProgress).catch(async () => {
    await refuseChangedFiles(form, data);
    throw { detail: "The console did not answer. What you typed is still here: try again." };
  });
  const name = disposition?.match(/"(.*)"/)?.[1];
  if (name) return { name, file: body };
  const answer = await new Response(body).json().catch(() => ({ detail: statusText }));
  if (status >= 300) throw answer;
  return answer;
}

const isReadable = (file) => file.slice(0, 1).arrayBuffer().then(() => true, () => false);

// A browser will not send a file that was saved, moved or deleted after it was chosen. It has to be chosen again.
async function refuseChangedFiles(form, data) {
  const changed = [];
  for (const [field, file] of data) {
    if (file instanceof File && !(await isReadable(file))) changed.push({ field, file });
  }
  for (const { field, file } of changed) {
    const input = form.querySelector(`input[type=file][name="${field}"]`);
    const isStillChosen = input.dispatchEvent(new CustomEvent("unreadable", { detail: file, cancelable: true }));
    if (isStillChosen) input.value = "";
  }
  if (changed.length) {
    const [{ field, file }] = changed;
    const others = changed.length > 1 ? `, and so have ${changed.length - 1} more` : "";
    throw { detail: `“${file.name}” has changed since you chose it${others}. Choose ${others ? "them" : "it"} again, and then send this.`, field };
  }
}

async function postFields(address, data) {
  const body = new URLSearchParams(data);
  const keepalive = String(body).length < MOST_KEPT_ALIVE;
  const response = await fetch(address, { method: "POST", headers: { "X-Facevote": "form" }, body, keepalive });
  const { status, statusText, headers } = response;
  return { status, statusText, disposition: headers.get("Content-Disposition"), body: await response.blob() };
}

// Unlike `fetch`, this reports how much has been sent.
function postFiles(address, data, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address);
    request.setRequestHeader("X-Facevote", "form");
    request.responseType = "blob";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = reject;
    request.onload = () => resolve({ status: request.status, statusText: request.statusText, body: request.response });
    request.send(data);
  });
}

// Call `act` within the confirming click. The dialog's `close` event may come after the page is left.
function askFirst(form, button, act) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = form.dataset.confirm;
  const label = [...(button?.childNodes ?? [])].filter((node) => node.nodeType === Node.TEXT_NODE);
  const yes = dialog.querySelector(".primary");
  yes.textContent = label.map((node) => node.data).join("").trim() || "Yes";
  yes.classList.toggle("danger", Boolean(button?.matches(".danger")));
  dialog.onsubmit = ({ submitter }) => {
    if (submitter === yes) act();
  };
  dialog.showModal();
}

function complain(form, { detail, field, status_code }) {
  if (!form.isConnected) return showRefusal(detail);
  const problem = add(form, "p", { className: "problem", id: `problem-${Date.now()}`, role: "alert", textContent: detail });
  if (status_code === 401) {
    problem.append(" ");
    add(problem, "a", { href: "/sign-in", target: "_blank", textContent: "Sign in again in a new tab, then send this." });
  }
  const input = [...form.elements].find((each) => each.name === field && each.type !== "hidden");
  input?.setAttribute("aria-invalid", "true");
  input?.setAttribute("aria-errormessage", problem.id);
  input?.closest("details")?.setAttribute("open", "");
  input?.focus({ preventScroll: true });
  (input?.closest(".day, .joined, .pair, .pickers, .edges") ?? input?.closest("form > label, .stack > label"))?.after(problem);
  if (form.matches(".filters")) form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

function say(form, text, isBad) {
  const answer = add(form, "p", { className: isBad ? "problem" : "hint", role: "status", textContent: text });
  answer.dataset.answer = "";
  if (!isBad) setTimeout(() => answer.remove(), 2000 + 40 * text.length);
}

// Return true if the page is about to be left.
async function sendWhole(form, button, show) {
  const hasFiles = form.enctype === "multipart/form-data";
  const busy = button?.dataset.busy ?? form.querySelector("[data-spare]")?.dataset.busy;
  if (busy) show(busy);
  const answer = await send(form, new FormData(form, button), (share) => {
    if (hasFiles) share < 1 ? show("Sending…", share) : show(busy);
  });
  if (answer.file) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(answer.file), download: answer.name });
    link.click();
    setTimeout(refreshAround, 0, form);
  } else if (answer.location === "") {
    const text = answer.message || button?.dataset.done;
    if (text) say(form, text, answer.is_bad);
    setTimeout(refresh, 200);
  } else {
    return leaveFor(new URL(answer.location, location));
  }
}

export function leaveFor(address) {
  // To an anchor on the same page, a browser would only scroll.
  const isThisPage = address.hash && address.pathname === location.pathname && address.search === location.search;
  location.assign(address);
  if (isThisPage) location.reload();
  return true;
}

// The second click of a double click may land on whatever has taken the first button's place.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form:not([method=get]) button:not([type=button])")) event.preventDefault();
});

// A page that comes back from the browser's cache is as it was left, with its form still busy.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const act = () => submit(form, event.submitter);
  if (form.dataset.confirm) askFirst(form, event.submitter, act);
  else act();
});

async function submit(form, button) {
  form.querySelectorAll(".problem, [data-answer]").forEach((each) => each.remove());
  form.querySelectorAll("[aria-invalid]").forEach((each) => each.removeAttribute("aria-invalid"));
  showRefusal("");
  form.ariaBusy = "true";
  const working = add(form, "div", { className: "working", hidden: true });
  const [words, bar] = [add(working, "span", { role: "status" }), add(working, "progress", { ariaLabel: "Progress" })];
  const show = (text, share) => {
    [working.hidden, words.textContent] = [false, text];
    share === undefined ? bar.removeAttribute("value") : (bar.value = share);
  };
  if (form.dataset.confirm) show("Sending…");
  try {
    const special = [...senders].find(([selector]) => form.matches(selector))?.[1];
    const isLeaving = await (special ?? sendWhole)(form, button, show);
    if (isLeaving === true) return;
    keys.delete(form);
    forgetTyping(form);
  } catch (problem) {
    if (problem.field === "_once") keys.delete(form); // its sender now knows, so a next time is meant
    complain(form, problem);
  }
  working.remove();
  form.ariaBusy = null;
}
