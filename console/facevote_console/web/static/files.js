// Choosing photos, and importing a folder one person at a time.
import { add, send, senders } from "./forms.js";

const size = (files) => files.reduce((sum, file) => sum + file.size, 0);

for (const pickers of document.querySelectorAll(".pickers")) {
  const inputs = [...pickers.querySelectorAll("input")];
  const taken = new DataTransfer();
  pickers.addEventListener("change", ({ target }) => {
    const isSentAtOnce = "send" in target.dataset;
    if (target.hasAttribute("capture") && !isSentAtOnce) {
      // A camera gives one photo at a time, and each would take the place of the last.
      for (const file of [...target.files]) taken.items.add(file);
      const all = new DataTransfer();
      for (const file of taken.files) all.items.add(file);
      target.files = all.files;
    }
    const files = inputs.flatMap((input) => [...input.files]);
    const isTooMuch = files.length > pickers.dataset.mostFiles || size(files) > pickers.dataset.mostBytes;
    inputs[0].setCustomValidity(isTooMuch ? "That is too much at once. Choose fewer, or a shorter clip." : "");
    pickers.querySelector(".chosen").textContent = files.length ? `${files.length} chosen` : "";
    if (isSentAtOnce && files.length) target.form.requestSubmit();
  });
}
for (const button of document.querySelectorAll("[data-spare]")) button.hidden = true;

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
    const key = isKeptOut + path[0];
    if (!people.has(key)) people.set(key, { name: path[0], isKeptOut, files: [] });
    people.get(key).files.push(file);
  }
  return [[...people.values()], loose];
}

function* batches(files, { mostFiles, mostBytes }) {
  let batch = [];
  for (const file of files) {
    if (batch.length >= mostFiles || (batch.length && size([...batch, file]) > mostBytes / 2)) yield batch.splice(0);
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
