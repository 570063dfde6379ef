// Choosing photos, and importing a folder one person at a time.
import { add, send, senders } from "./forms.js";

const size = (files) => files.reduce((sum, file) => sum + file.size, 0);
const PREVIEW_SIDE = 168; // pixels; twice what is shown

// Return a small square of a picture, as a data address. It fails if the browser cannot read it.
async function preview(file) {
  const bitmap = await createImageBitmap(file, { resizeWidth: 2 * PREVIEW_SIDE, resizeQuality: "medium" });
  const canvas = Object.assign(document.createElement("canvas"), { width: PREVIEW_SIDE, height: PREVIEW_SIDE });
  const side = Math.min(bitmap.width, bitmap.height);
  const [left, top] = [(bitmap.width - side) / 2, (bitmap.height - side) / 2];
  canvas.getContext("2d").drawImage(bitmap, left, top, side, side, 0, 0, PREVIEW_SIDE, PREVIEW_SIDE);
  bitmap.close();
  return canvas.toDataURL("image/jpeg");
}

// Keep every file that is chosen or taken, and show each with a button that removes it.
function setUpPickers(pickers) {
  const [chooser, camera] = pickers.querySelectorAll("input");
  const tiles = new Map(); // by file
  const spareButton = chooser.form.querySelector("[data-spare]");
  let previews = Promise.resolve(); // one at a time, for a phone's memory

  function update() {
    const files = [...tiles.keys()];
    const all = new DataTransfer();
    for (const file of files) all.items.add(file);
    camera.value = "";
    chooser.files = all.files;
    const isTooMuch = files.length > pickers.dataset.mostFiles || size(files) > pickers.dataset.mostBytes;
    chooser.setCustomValidity(isTooMuch ? "That is too much at once. Choose fewer, or a shorter clip." : "");
    pickers.querySelector("[role=status]").textContent = files.length ? `${files.length} chosen` : "";
    pickers.querySelector(".faces").hidden = !files.length;
    if (spareButton) spareButton.hidden = !files.length;
  }

  function addTile(file) {
    const tile = pickers.querySelector("template").content.firstElementChild.cloneNode(true);
    const [image, button] = tile.children;
    image.alt = file.name;
    previews = previews.then(() => preview(file)).then((address) => (image.src = address), () => {});
    button.ariaLabel = `Remove ${file.name}`;
    Object.assign(button.style, { position: "absolute", top: "-0.3rem", right: "-0.3rem" });
    button.addEventListener("click", () => {
      tiles.delete(file);
      tile.remove();
      update();
      chooser.focus();
    });
    tiles.set(file, tile);
    pickers.querySelector(".faces").append(tile);
  }

  // Closing the browser's dialog with nothing chosen may empty the input.
  chooser.addEventListener("cancel", update);
  pickers.addEventListener("change", ({ target }) => {
    const isSentAtOnce = "send" in target.dataset && !tiles.size;
    for (const file of target.files) if (!tiles.has(file)) addTile(file);
    update();
    if (isSentAtOnce && tiles.size) chooser.form.requestSubmit();
  });
  update();
}

document.querySelectorAll(".pickers").forEach(setUpPickers);

const CLUTTER = /^(\.|thumbs\.db$|desktop\.ini$|__macosx$|@eadir$)|\.(aae|xmp|ini|md|txt)$/i;

function byPerson(files) {
  const [people, loose] = [new Map(), []];
  for (const file of files) {
    let [, ...path] = file.webkitRelativePath.split("/");
    const isKeptOut = path[0] === ".strangers";
    if (isKeptOut) path = path.slice(1);
    if (path.some((part) => CLUTTER.test(part))) continue;
    if (path.length < 2 && !isKeptOut) {
      loose.push(file.name);
      continue;
    }
    const key = isKeptOut ? `.strangers/${path[0]}` : path[0];
    if (!people.has(key)) people.set(key, { name: path[0], isKeptOut, files: [] });
    people.get(key).files.push(file);
  }
  return [[...people.values()], loose];
}

function* batches(files, { mostFiles, mostBytes }) {
  let batch = [];
  for (const file of files) {
    const isFull = batch.length >= mostFiles || size([...batch, file]) > mostBytes / 2;
    if (batch.length && isFull) {
      yield batch;
      batch = [];
    }
    batch.push(file);
  }
  yield batch;
}

senders.set("form.folder", async (form, _, show) => {
  const [people, loose] = byPerson(form.file.files);
  if (!people.length) throw { detail: "Choose the folder that holds a folder for each person.", field: "file" };
  const report = form.querySelector(".report");
  report.replaceChildren();
  report.hidden = false;
  for (const [at, { name, isKeptOut, files }] of people.entries()) {
    const who = isKeptOut ? "A face to keep out" : name;
    show(`${who} (${at + 1} of ${people.length}). Keep this page open.`, at / people.length);
    let [kept, leftOut] = [0, []];
    for (const batch of batches(files, form.file.dataset)) {
      const data = new FormData(form);
      data.delete("file");
      data.set(isKeptOut ? "kept_out" : "name", name);
      for (const file of batch) data.append("file", file);
      const answer = await send(form, data).catch((problem) => {
        if (![400, 409, 413].includes(problem.status_code)) throw problem;
        return { kept: 0, left_out: [problem.detail] };
      });
      kept += answer.kept;
      leftOut.push(...answer.left_out);
    }
    const line = add(report, "li", { textContent: `${who}: kept ${kept} of ${files.length}` });
    for (const why of leftOut) add(line, "small", { textContent: why });
  }
  for (const name of loose) add(report, "li", { textContent: `${name}: not in a person's folder` });
  add(add(report, "li", { className: "strong", role: "listitem", textContent: "Finished. " }), "a", { href: "/people", textContent: "See the people" }).focus();
});
