// Ticking a whole page of people, and saying how many are selected.
const form = document.getElementById("selection");

if (form?.querySelector("[data-whole-page]")) {
  const boxes = [...form.querySelectorAll("[name=id]")];
  const [whole, count] = [form.querySelector("[data-whole-page]"), form.querySelector("[data-count]")];
  const show = () => {
    const ticked = boxes.filter((box) => box.checked).length;
    whole.checked = ticked === boxes.length;
    count.textContent = `${form.elements.all?.checked ? form.dataset.total : ticked} selected`;
  };
  whole.closest("label").hidden = false;
  form.addEventListener("change", ({ target }) => {
    const all = form.elements.all;
    if (target === whole || target === all) boxes.forEach((box) => (box.checked = target.checked));
    if (all && !target.checked) all.checked = false;
    show();
  });
  addEventListener("pageshow", show);
}
