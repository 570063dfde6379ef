// Each [data-live] part follows the server's page. Only what differs is touched, so focus stays.
const parts = () => [...document.querySelectorAll("[data-live]")];
const pause = Math.min(...parts().map((part) => Number(part.dataset.live) || 1000));
const lost = document.getElementById("lost");
let asked = 0;

function follow(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id || !old.attributes) return old.replaceWith(fresh);
  if (old.matches("form")) {
    // A form never turns into another under someone's finger, nor loses what they typed.
    const shape = (form) => [form.action, ...[...form.elements].map((each) => each.name)].join();
    const isInUse = old.contains(document.activeElement) || old.ariaBusy || old.querySelector(".problem");
    if (shape(old) !== shape(fresh) || !isInUse) old.replaceWith(fresh);
    return;
  }
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const wanted = [...fresh.childNodes];
  wanted.forEach((child, at) => {
    const twin = child.id && [...old.children].find((each) => each.id === child.id);
    if (twin) while (old.childNodes[at] !== twin) old.childNodes[at].remove();
    const present = old.childNodes[at];
    if (!present || (present.id && !twin)) old.insertBefore(child, present ?? null);
    else follow(present, child);
  });
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}

function warn(text) {
  if (lost.querySelector("p").textContent !== text) lost.querySelector("p").textContent = text;
  lost.hidden = !text;
}

export async function refresh() {
  const turn = ++asked;
  try {
    const response = await fetch(location.href, { headers: { "X-Facevote": "refresh" }, signal: AbortSignal.timeout(8000) });
    if (!response.ok) return warn(`${(await response.json()).detail} What you see is no longer live.`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (turn !== asked) return;
    for (const part of parts()) {
      const first = part.querySelector("li")?.id;
      follow(part, page.getElementById(part.id));
      const latest = part.querySelector("li");
      if ("announce" in part.dataset && latest && latest.id !== first) {
        document.getElementById("announcer").textContent = latest.innerText;
      }
    }
    warn("");
  } catch {
    warn("The console does not answer, so what you see may be out of date. The doors go on without it.");
  }
}

async function keepFresh() {
  if (!document.hidden && !document.querySelector("dialog[open]")) await refresh();
  setTimeout(keepFresh, pause);
}

if (parts().length) setTimeout(keepFresh, pause);
