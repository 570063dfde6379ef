// Each [data-live] part follows the server's page. Only what differs is touched, so focus stays.
const parts = () => [...document.querySelectorAll("[data-live]")];
const pause = Math.min(...parts().map((part) => Number(part.dataset.live) || 1000));
const lost = document.getElementById("lost");
const touched = new WeakSet(); // fields in which someone has typed or ticked
const isAsking = () => Boolean(document.querySelector("dialog[open]"));
let asked = 0;

document.addEventListener("input", ({ target }) => touched.add(target));

export function forgetTyping(form) {
  for (const field of form.elements) touched.delete(field);
}

// The script makes its own keys. The server's are new each time, and would make every form differ.
function dropKeys(page) {
  for (const key of page.querySelectorAll("[name=_once]")) key.value = "";
}

function isEdited(field) {
  if (!touched.has(field)) return false;
  if (field.matches("select")) return true;
  if (field.matches("[type=checkbox], [type=radio]")) return field.checked !== field.defaultChecked;
  return field.value !== field.defaultValue;
}

function formsIn(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return [];
  return node.matches("form") ? [node] : [...node.querySelectorAll("form")];
}

const holdsTyping = (form) => [...form.elements].some(isEdited);

// What a form would do: where it goes, its fields, and the values that cannot be typed.
function purpose(form) {
  const fields = [...form.elements].map((each) => (each.matches("button, [type=hidden]") ? `${each.name}=${each.value}` : each.name));
  return [form.getAttribute("action"), ...fields].join("&");
}

function followForm(old, fresh) {
  if (holdsTyping(old) || old.ariaBusy) return;
  // This token moves with every change to the site, which is no reason to take the focus away.
  if (old.elements._since && fresh.elements._since) old.elements._since.value = fresh.elements._since.value;
  const isInUse = old.contains(document.activeElement) || old.querySelector(".problem, [data-answer]");
  if (!isInUse || purpose(old) !== purpose(fresh)) old.replaceWith(fresh);
}

// Pair each fresh child with the old one that it continues: by id, or else by its place.
// A child that holds typing is never paired by its place, which may now be another item's.
function pair(old, wanted, typing) {
  const twins = new Map();
  const rest = [];
  for (const child of old.childNodes) {
    const form = typing.find((each) => child.contains(each));
    if (!child.id && !form) {
      rest.push(child);
      continue;
    }
    const twin = wanted.find((each) => !twins.has(each) && (child.id ? each.id === child.id : holdsTheSame(each, form, child)));
    if (twin) twins.set(twin, child);
  }
  for (const child of wanted) {
    if (!child.id && !twins.has(child) && rest.length) twins.set(child, rest.shift());
  }
  return twins;
}

function holdsTheSame(fresh, form, old) {
  const item = form.closest("[id]");
  if (old.contains(item)) return fresh.querySelector?.(`#${CSS.escape(item.id)}`);
  return formsIn(fresh).some((each) => purpose(each) === purpose(form));
}

function followChildren(old, fresh, typing) {
  const wanted = [...fresh.childNodes];
  const twins = pair(old, wanted, typing);
  const paired = new Set(twins.values());
  const isTypedIn = (node) => typing.some((form) => node.contains(form));
  for (const child of [...old.childNodes]) {
    if (!paired.has(child) && !isTypedIn(child)) child.remove();
  }
  let next = old.firstChild;
  for (const child of wanted) {
    while (next && !paired.has(next)) next = next.nextSibling; // gone from the server, but typed in
    const node = twins.get(child) ?? child;
    // Moving a node would take the focus from it, so the others move round it.
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else old.insertBefore(node, next);
  }
  for (const [child, twin] of twins) follow(twin, child);
}

function follow(old, fresh) {
  if (!fresh || old.isEqualNode(fresh)) return;
  const typing = formsIn(old).filter(holdsTyping);
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) {
    if (!typing.length) old.replaceWith(fresh);
    return;
  }
  if (old.matches("live-picture") && old.id === fresh.id) return; // it keeps itself fresh
  if (old.matches("form")) return followForm(old, fresh);
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  followChildren(old, fresh, typing);
}

function warn(text) {
  if (lost.querySelector("p").textContent !== text) lost.querySelector("p").textContent = text;
  lost.hidden = !text;
}

// Say why a form was refused, when the form itself is no longer on the page. With no text, say nothing.
export function showRefusal(text) {
  const banner = document.getElementById("refusal");
  banner.querySelector("p").textContent = text;
  banner.hidden = !text;
  if (text) banner.scrollIntoView({ block: "nearest" });
}

function followPart(part, page) {
  const first = part.querySelector("li")?.id;
  const problem = part.querySelector("form .problem");
  follow(part, page.getElementById(part.id));
  if (problem && !problem.isConnected) showRefusal(problem.textContent);
  const latest = part.querySelector("li");
  if ("announce" in part.dataset && latest && latest.id !== first) {
    document.getElementById("announcer").textContent = latest.innerText;
  }
}

// Return the page as the server has it now. If it cannot be had, say so, and return nothing.
// Return nothing too if a question has opened meanwhile: its answer is about the page as it was.
async function fetchPage() {
  try {
    const response = await fetch(location.href, { headers: { "X-Facevote": "refresh" }, signal: AbortSignal.timeout(8000) });
    if (!response.ok) return warn(`${(await response.json()).detail} What you see is no longer live.`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    dropKeys(page);
    warn("");
    return isAsking() ? undefined : page;
  } catch {
    warn("The console does not answer, so what you see may be out of date. The doors go on without it.");
  }
}

export async function refresh() {
  const turn = ++asked;
  const page = await fetchPage();
  if (page && turn === asked) for (const part of parts()) followPart(part, page);
}

// Bring the card that holds a form up to date, whether or not it is live.
export async function refreshAround(form) {
  const card = (each) => each?.closest("section, .card");
  const page = await fetchPage();
  const twin = page?.querySelector(`form[action="${CSS.escape(form.getAttribute("action"))}"]`);
  if (card(form)) follow(card(form), card(twin));
}

async function keepFresh() {
  if (!document.hidden && !isAsking()) await refresh();
  setTimeout(keepFresh, pause);
}

dropKeys(document);
if (parts().length) setTimeout(keepFresh, pause);
