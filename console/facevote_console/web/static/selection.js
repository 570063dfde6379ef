// Ticking a whole page of people, counting them, and taking the ticks along to the next page.
// While "all" is ticked, the selection is everyone but those in the "but" fields.
const form = document.getElementById("selection");

if (form?.querySelector("[data-whole-page]")) {
  const boxes = [...form.querySelectorAll("[name=id]:not([hidden])")];
  const [whole, count] = [form.querySelector("[data-whole-page]"), form.querySelector("[data-count]")];
  const all = form.elements.all;
  const carry = (fields, names) => {
    for (const name of ["id", "all", "but"]) fields.delete(name);
    for (const [name, value] of new FormData(form)) if (names.includes(name)) fields.append(name, value);
  };
  const show = () => {
    whole.checked = boxes.every((box) => box.checked);
    const fields = new FormData(form);
    const selected = all?.checked ? form.dataset.total - fields.getAll("but").length : fields.getAll("id").length;
    count.textContent = `${selected.toLocaleString("en")} selected`;
    for (const link of document.querySelectorAll(".pages a")) {
      const address = new URL(link.href);
      carry(address.searchParams, all?.checked ? ["all", "but"] : ["id"]);
      link.href = address;
    }
  };
  whole.closest("label").hidden = false;
  form.addEventListener("formdata", ({ formData }) => {
    for (const box of boxes) if (all?.checked && !box.checked) formData.append("but", box.value);
  });
  form.addEventListener("change", ({ target }) => {
    if (target === whole || target === all) boxes.forEach((box) => (box.checked = target.checked));
    if (target === all) form.querySelectorAll("[data-elsewhere]").forEach((field) => field.remove());
    show();
  });
  // "All" is all of one search, so it does not outlast that.
  document.querySelector("[role=search]").addEventListener("formdata", ({ formData }) => carry(formData, all?.checked ? [] : ["id"]));
  addEventListener("pageshow", show);
}
