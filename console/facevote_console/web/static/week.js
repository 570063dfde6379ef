// Painting hours. Each day's text is what counts: the bar only shows it, and writes to it.
// A night belongs to the day on which it starts, so a day's minutes run for two days.
const HOUR = 60;
const NOON = 12 * HOUR;
const DAY = 24 * HOUR;
const STEP = 30; // minutes
const SPAN = /^(\d\d?)(?:[:.]([0-5]\d))? *(?:[-–]| to ) *(\d\d?)(?:[:.]([0-5]\d))?( next day)?$/;
const days = [...document.querySelectorAll(".day")].map((day) => ({ bar: day.querySelector("svg"), input: day.querySelector("input") }));

function clock(minutes) {
  return [Math.floor(minutes / HOUR), minutes % HOUR].map((part) => String(part).padStart(2, "0")).join(":");
}

// The console asks what a span such as 9-5 means. This and `readSpan` follow its tests, in hours.py.
function mayBeOnTwelveHourClock(start, end) {
  if (end >= HOUR && end < start && start < Math.min(NOON + HOUR, end + NOON)) return true;
  return end >= NOON && end < NOON + HOUR && start >= NOON + HOUR;
}

// Return a span's first minute and its end, or null if the console would not take it.
function readSpan(text) {
  if (text === "all day") return [0, DAY];
  const found = text.match(SPAN);
  if (!found) return null;
  const [, startHour, startMinute = 0, endHour, endMinute = 0, isNextDay] = found;
  const start = Number(startHour) * HOUR + Number(startMinute);
  const end = Number(endHour) * HOUR + Number(endMinute);
  if (start >= DAY || end > DAY) return null;
  if (isNextDay) return end <= start ? [start, end + DAY] : null;
  const mayBeAfternoon = /^[1-5]$/.test(startHour) && start < end && end < NOON;
  if (start === end || mayBeAfternoon || mayBeOnTwelveHourClock(start, end)) return null;
  return [start, end > start ? end : end + DAY];
}

// Return the minutes that a day's text opens, and its parts that cannot be read, as they were typed.
function read(text) {
  const open = Array(2 * DAY).fill(false);
  const unread = [];
  for (const part of text.split(/[,;]/).map((each) => each.trim()).filter(Boolean)) {
    const span = readSpan(part.toLowerCase());
    if (span) open.fill(true, ...span);
    else unread.push(part);
  }
  return { open, unread };
}

function runs(open) {
  return [...open.map(Number).join("").matchAll(/1+/g)].map((run) => [run.index, run.index + run[0].length]);
}

function spanText(start, end) {
  if (end <= DAY) return `${clock(start)}-${clock(end)}`;
  if (end - start > DAY) return `${spanText(start, end - DAY)}, ${spanText(end - DAY, end)}`;
  const text = `${clock(start)}-${clock(end - DAY)}`;
  return readSpan(text) ? text : `${text} next day`;
}

// What is left of a night goes when its evening does.
function write({ open, unread }) {
  const spans = runs(open).filter(([start]) => start < DAY);
  return [...spans.map((span) => spanText(...span)), ...unread].join(", ");
}

function shownMinutes(today, yesterday) {
  return today.open.slice(0, DAY).map((isOpen, minute) => isOpen || yesterday.open[DAY + minute]);
}

function draw() {
  const week = days.map(({ input }) => read(input.value));
  days.forEach(({ bar }, at) => {
    const shown = runs(shownMinutes(week[at], week.at(at - 1)));
    bar.innerHTML = shown.map(([start, end]) => `<rect x="${start}" width="${end - start}" height="10"/>`).join("");
  });
}

// Return the texts of a day and of the one before, with this stretch of the day opened or closed.
function painted(todayText, yesterdayText, from, to, isOpen) {
  const [today, yesterday] = [read(todayText), read(yesterdayText)];
  const cutsTheNight = !isOpen && yesterday.open[DAY + from];
  if (cutsTheNight) {
    today.open.splice(to, DAY - to, ...shownMinutes(today, yesterday).slice(to));
    yesterday.open.fill(false, DAY + from);
  }
  today.open.fill(isOpen, from, to);
  return [write(today), cutsTheNight ? write(yesterday) : yesterdayText];
}

days.forEach(({ bar, input }, at) => {
  const inputBefore = days.at(at - 1).input;
  const minuteAt = ({ clientX }) => {
    const { left, width } = bar.getBoundingClientRect();
    return Math.min(DAY - STEP, Math.max(0, Math.floor(((clientX - left) / width) * (DAY / STEP)) * STEP));
  };
  const show = (texts) => {
    [input.value, inputBefore.value] = texts;
    draw();
  };
  input.addEventListener("input", draw);
  bar.addEventListener("pointerdown", (down) => {
    if (input.matches(":disabled")) return;
    const typed = [input.value, inputBefore.value];
    const first = minuteAt(down);
    const isOpening = !shownMinutes(...typed.map(read))[first];
    bar.setPointerCapture(down.pointerId);
    bar.onpointermove = bar.onpointerup = (event) => {
      const last = minuteAt(event);
      show(painted(...typed, Math.min(first, last), Math.max(first, last) + STEP, isOpening));
    };
    bar.onpointercancel = () => show(typed); // the finger was scrolling the page
    bar.onlostpointercapture = () => (bar.onpointermove = bar.onpointerup = null);
  });
});

for (const button of document.querySelectorAll("[data-week]")) {
  button.parentElement.hidden = false;
  button.addEventListener("click", () => {
    const isCopy = button.dataset.week === "monday";
    const text = isCopy ? days[0].input.value : button.dataset.week;
    days.forEach(({ input }, at) => {
      if (at < Number(button.dataset.days)) input.value = text;
      else if (!isCopy) input.value = "";
    });
    draw();
  });
}
