// Painting hours. Each day's text is what counts: the bar only shows it, and writes to it.
const DAY = 1440;
const STEP = 30; // minutes
const days = [...document.querySelectorAll(".day")].map((day) => [day.querySelector("svg"), day.querySelector("input")]);
const clock = (minutes) => [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");

function read(input) {
  const open = Array(2 * DAY).fill(false); // the second half is what runs overnight
  for (const [, a, b = 0, c, d = 0] of input.value.matchAll(/(\d\d?)(?:[:.](\d\d))? *(?:[-–]|to) *(\d\d?)(?:[:.](\d\d))?/g)) {
    const [start, end] = [a * 60 + +b, c * 60 + +d];
    open.fill(true, start, end > start ? end : end + DAY);
  }
  return /all day/i.test(input.value) ? open.fill(true, 0, DAY) : open;
}

function runs(open) {
  return [...open.map(Number).join("").matchAll(/1+/g)].map((run) => [run.index, run.index + run[0].length]);
}

function ownMinutes(at) {
  const [own, before] = [read(days[at][1]), read(days.at(at - 1)[1])];
  return own.slice(0, DAY).map((isOpen, minute) => isOpen || before[DAY + minute]);
}

function draw() {
  days.forEach(([bar], at) => {
    bar.innerHTML = runs(ownMinutes(at)).map(([start, end]) => `<rect x="${start}" width="${end - start}" height="10"/>`).join("");
  });
}

function write(input, open) {
  input.value = runs(open).map((run) => run.map(clock).join("-")).join(", ");
}

days.forEach(([bar, input], at) => {
  input.addEventListener("input", draw);
  const cell = ({ clientX }) => {
    const { left, width } = bar.getBoundingClientRect();
    return Math.min(DAY - STEP, Math.max(0, Math.floor(((clientX - left) / width) * (DAY / STEP)) * STEP));
  };
  bar.addEventListener("pointerdown", (down) => {
    if (input.matches(":disabled")) return;
    const [typed, week, first] = [days.map(([, each]) => each.value), days.map((_, day) => ownMinutes(day)), cell(down)];
    const paint = (event) => {
      const open = [...week[at]].fill(!week[at][first], Math.min(first, cell(event)), Math.max(first, cell(event)) + STEP);
      days.forEach(([, each], day) => write(each, day === at ? open : week[day]));
      draw();
    };
    bar.setPointerCapture(down.pointerId);
    bar.onpointermove = bar.onpointerup = paint;
    bar.onpointercancel = () => {
      // The finger was scrolling the page.
      days.forEach(([, each], day) => (each.value = typed[day]));
      draw();
    };
    bar.onlostpointercapture = () => (bar.onpointermove = bar.onpointerup = null);
  });
});

for (const button of document.querySelectorAll("[data-week]")) {
  button.parentElement.hidden = false;
  button.addEventListener("click", () => {
    const isCopy = button.dataset.week === "monday";
    const text = isCopy ? days[0][1].value : button.dataset.week;
    days.forEach(([, input], at) => (input.value = at < button.dataset.days ? text : isCopy ? input.value : ""));
    draw();
  });
}
