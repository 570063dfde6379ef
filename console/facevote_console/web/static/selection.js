// Ticking a whole page of people, counting them, and taking the ticks along to the next page.
const form = document.getElementById("selection");

if (form?.querySelector("[data-whole-page]")) {
  const boxes = [...form.querySelectorAll("[name=id]:not([hidden])")];
  const [whole, count] = [form.querySelector("[data-whole-page]"), form.querySelector("[data-count]")];
  const takeTicks = (fields) => {
    fields.delete("id");
    for (const id of new FormData(form).getAll("id")) fields.append("id", id);
  };
  const show = () => {
    whole.checked = boxes.every((box) => box.checked);
    const ticked = new FormData(form).getAll("id").length;
    count.textContent = `${form.elements.all?.checked ? form.dataset.total : ticked} selected`;
    for (const link of document.querySelectorAll(".pages a")) {
      const address = new URL(link.href);
      takeTicks(address.searchParams);
      link.href = address;
    }
  };
  whole.closest("label").hidden = false;
  form.addEventListener("change", ({ target }) => {
    const all = form.elements.all;
    if (target === whole || target === all) boxes.forEach((box) => (box.checked = target.checked));
    if (all && !target.checked) all.checked = false;
    show();
  });
  document.querySelector("[role=search]").addEventListener("formdata", ({ formData }) => takeTicks(formData));
  addEventListener("pageshow", show);
}
