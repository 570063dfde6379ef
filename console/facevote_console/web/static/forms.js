// Forms are sent in the background. If one is refused, all that was typed or chosen is still there.
import { refresh } from "./live.js";

export const senders = new Map(); // by a form's selector, for those that are not one request

export function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

export function send(form, data, onProgress = () => {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("X-Facevote", "form");
    request.responseType = "blob";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject({ detail: "The console did not answer. What you typed is still here: try again." });
    request.onload = async () => {
      const name = request.getResponseHeader("Content-Disposition")?.match(/"(.*)"/)?.[1];
      if (name) return resolve({ name, file: request.response });
      const answer = await new Response(request.response).json().catch(() => ({ detail: request.statusText }));
      (request.status < 300 ? resolve : reject)(answer);
    };
    request.send(form.enctype === "multipart/form-data" ? data : new URLSearchParams(data));
  });
}

function confirmed(form, button) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = form.dataset.confirm;
  const label = [...button.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
  dialog.querySelector(".primary").textContent = label.map((node) => node.data).join("").trim() || "Yes";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

function complain(form, { detail, field, status_code }) {
  const problem = add(form, "p", { className: "problem", id: `problem-${Date.now()}`, role: "alert", textContent: detail });
  if (status_code === 401) {
    problem.append(" ");
    add(problem, "a", { href: "/sign-in", target: "_blank", textContent: "Sign in again in a new tab, then send this." });
  }
  const input = field && [...form.elements].find((each) => each.name === field);
  input?.setAttribute("aria-invalid", "true");
  input?.setAttribute("aria-errormessage", problem.id);
  input?.closest("details")?.setAttribute("open", "");
  input?.focus({ preventScroll: true });
  (input?.closest(".day, .joined, .pair, .pickers, .edges") ?? input?.closest("form > label, .stack > label"))?.after(problem);
  if (form.matches(".filters")) form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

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
  } else if (answer.location === "") {
    if (button?.dataset.done) setTimeout(HTMLElement.prototype.remove.bind(add(form, "p", { className: "hint", role: "status", textContent: button.dataset.done })), 2000);
    setTimeout(refresh, 200);
  } else {
    location.assign(answer.location);
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !(await confirmed(form, event.submitter)))) return;
  form.querySelectorAll(".problem").forEach((each) => each.remove());
  form.querySelectorAll("[aria-invalid]").forEach((each) => each.removeAttribute("aria-invalid"));
  form.ariaBusy = "true";
  const working = add(form, "div", { className: "working", hidden: true });
  const [words, bar] = [add(working, "span", { role: "status" }), add(working, "progress", { ariaLabel: "Progress" })];
  const show = (text, share) => {
    [working.hidden, words.textContent] = [false, text];
    share === undefined ? bar.removeAttribute("value") : (bar.value = share);
  };
  try {
    const special = [...senders].find(([selector]) => form.matches(selector))?.[1];
    await (special ?? sendWhole)(form, event.submitter, show);
  } catch (problem) {
    complain(form, problem);
  } finally {
    working.remove();
    form.ariaBusy = null;
  }
});
