// The pages work without any of this. It keeps them fresh, and keeps a refused form on the screen.
import "./forms.js";
import "./files.js";
import "./selection.js";
import "./week.js";
import "./zone.js";
import "./picture.js";
import "./live.js";

document.querySelector("[data-notice]")?.focus();

for (const input of document.querySelectorAll("[data-timezone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  });
}

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}
