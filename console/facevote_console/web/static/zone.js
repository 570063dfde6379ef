// Drawing the zone on the camera's picture. The form's four numbers are what counts.
const zone = document.querySelector(".zone");
const form = document.querySelector(".zone-form");
const EDGES = ["left", "top", "right", "bottom"];

function draw() {
  const [left, top, right, bottom] = EDGES.map((edge) => Number(form[edge].value));
  zone.querySelector("path").setAttribute("d", `M0 0H100V100H0z M${left} ${top}H${right}V${bottom}H${left}z`);
  const box = { x: left, y: top, width: Math.max(0, right - left), height: Math.max(0, bottom - top) };
  for (const [name, value] of Object.entries(box)) zone.querySelector("rect").setAttribute(name, value);
}

function place({ clientX, clientY }) {
  const { left, top, width, height } = zone.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.round(100 * Math.min(1, Math.max(0, share))));
}

if (zone) {
  draw();
  form.addEventListener("input", draw);
  zone.addEventListener("pointerdown", (down) => {
    const [x, y] = place(down);
    zone.setPointerCapture(down.pointerId);
    zone.onpointermove = (event) => {
      const [across, along] = place(event);
      const edges = [Math.min(x, across), Math.min(y, along), Math.max(x, across), Math.max(y, along)];
      EDGES.forEach((edge, at) => (form[edge].value = edges[at]));
      draw();
    };
    zone.onlostpointercapture = () => (zone.onpointermove = null);
  });
}
