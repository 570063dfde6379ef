// Sending an import's photos a few at a time, and then having the console add them.
import { size } from "./files.js";
import { leaveFor, send, senders } from "./forms.js";

function* batches(chosen, { mostFiles, mostBytes }) {
  let batch = [];
  for (const each of chosen) {
    const isFull = batch.length >= mostFiles || size([...batch, each].map(([, file]) => file)) > mostBytes / 2;
    if (batch.length && isFull) {
      yield batch;
      batch = [];
    }
    batch.push(each);
  }
  yield batch;
}

// The first batch begins the import, and the others join it. The console is told how many are still to come.
senders.set("form.import-files", async (form, button, show) => {
  const chosen = [...new FormData(form)].filter(([, value]) => value instanceof File && value.name);
  const limits = form.elements.to_come.dataset;
  const most = Number(limits.mostPhotos);
  if (chosen.length > most) throw { detail: `Choose at most ${most.toLocaleString("en")} files for one import.` };
  let [answer, sent] = [{}, 0];
  for (const batch of batches(chosen, limits)) {
    const data = new FormData(form, button);
    for (const input of form.querySelectorAll("[type=file]")) data.delete(input.name);
    for (const [field, file] of batch) data.append(field, file, file.webkitRelativePath || file.name);
    data.set("to_come", chosen.length - sent - batch.length);
    const report = (share) => show("Sending the files. Keep this page open.", (sent + share * batch.length) / (chosen.length || 1));
    answer = await send(form, data, report, answer.location && `${answer.location}/files`);
    sent += batch.length;
  }
  show("Reading them…");
  return leaveFor(new URL(answer.location, location));
});

senders.set("form.import-photos", async (form, button, show) => {
  const total = Number(form.elements.left.dataset.total);
  let answer = { left: Number(form.elements.left.value) };
  while (!answer.location) {
    show(`${total - answer.left} of ${total} done. Keep this page open.`, 1 - answer.left / total);
    form.elements.left.value = answer.left;
    answer = await send(form, new FormData(form, button));
  }
  return leaveFor(new URL(answer.location, location));
});

document.querySelector("form.import-photos")?.requestSubmit();
