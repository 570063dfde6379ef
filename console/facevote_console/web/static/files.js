// Choosing photos, with a preview of each.
export const size = (files) => files.reduce((sum, file) => sum + file.size, 0);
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

  function remove(file) {
    tiles.get(file)?.remove();
    tiles.delete(file);
    update();
  }

  function addTile(file) {
    const tile = pickers.querySelector("template").content.firstElementChild.cloneNode(true);
    const [image, button] = tile.children;
    image.alt = file.name;
    previews = previews.then(() => preview(file)).then((address) => (image.src = address), () => {});
    button.ariaLabel = `Remove ${file.name}`;
    Object.assign(button.style, { position: "absolute", top: "-0.3rem", right: "-0.3rem" });
    button.addEventListener("click", () => {
      remove(file);
      chooser.focus();
    });
    tiles.set(file, tile);
    pickers.querySelector(".faces").append(tile);
  }

  // Closing the browser's dialog with nothing chosen may empty the input.
  chooser.addEventListener("cancel", update);
  chooser.addEventListener("unreadable", (event) => {
    event.preventDefault(); // the other files stay chosen
    remove(event.detail);
  });
  pickers.addEventListener("change", ({ target }) => {
    const isSentAtOnce = "send" in target.dataset && !tiles.size;
    for (const file of target.files) if (!tiles.has(file)) addTile(file);
    update();
    if (isSentAtOnce && tiles.size) chooser.form.requestSubmit();
  });
  update();
}

document.querySelectorAll(".pickers").forEach(setUpPickers);
