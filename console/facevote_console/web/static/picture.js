// A door's live picture. Each one comes with the time for which it is live, and is wiped after that.
const STARTING = "Waiting for the picture…";
const STALLED = "No picture is coming from the door just now.";
const NO_CONSOLE = "The console does not answer, so there is no picture.";
const PATIENCE = 3000; // milliseconds, like the next two
const RETRY = 500;
const CHECK_EVERY = 100;

// One of these clocks stands still while a device sleeps, and the other can be set. Both must agree.
function stopwatch() {
  const [steady, calendar] = [performance.now(), Date.now()];
  return () => Math.max(performance.now() - steady, Date.now() - calendar);
}

class Refusal extends Error {}

class LivePicture extends HTMLElement {
  #watching = null; // an AbortController
  #isWanted = false; // so it goes on when its tab is in view again
  #isLive = () => false;
  #why = "";

  connectedCallback() {
    if (this.button) return; // it was only moved
    [this.screen, this.canvas, this.words, this.button] = [".screen", "canvas", "[role=status]", "button"].map((each) => this.querySelector(each));
    this.button.hidden = false;
    this.button.addEventListener("click", () => (this.#isWanted ? this.stop() : this.start()));
    document.addEventListener("visibilitychange", () => this.#follow());
    if ("play" in this.dataset) this.start();
  }

  start() {
    // A browser has few connections, and a lock-down must find one free.
    for (const other of document.querySelectorAll("live-picture:defined")) if (other !== this) other.stop();
    this.#want(true, STARTING);
  }

  stop(why = "") {
    this.#want(false, why);
  }

  #want(isWanted, why) {
    this.#isWanted = isWanted;
    this.screen.hidden = !why;
    this.button.querySelector("span").textContent = isWanted ? "Stop the picture" : "Live picture";
    this.#follow(why);
  }

  #follow(why = this.#isWanted ? STARTING : this.#why) {
    this.#watching?.abort();
    this.#isLive = () => false;
    this.#why = why;
    this.#paint();
    if (this.#isWanted && !document.hidden) this.#watch((this.#watching = new AbortController()).signal);
  }

  #paint() {
    const isLive = this.#isLive();
    if (!isLive) this.canvas.width = 0; // which wipes it
    this.canvas.hidden = !isLive;
    const words = isLive ? "Live" : this.#why;
    if (this.words.textContent !== words) this.words.textContent = words;
  }

  async #watch(stopped) {
    const checks = setInterval(() => this.#paint(), CHECK_EVERY);
    const waited = stopwatch();
    let [hasBegun, last] = [false, ""];
    while (!stopped.aborted && this.isConnected) {
      try {
        hasBegun ||= await this.#ask("watch", "POST");
        const elapsed = stopwatch();
        const response = await this.#ask(`picture${last && `?after=${last}`}`, "GET");
        const taken = response.headers.get("x-taken");
        const content = taken ? await createImageBitmap(await response.blob()) : await response.json();
        if (stopped.aborted) break;
        if (taken) this.#draw(content, () => elapsed() < 1000 * response.headers.get("x-live-for"));
        last = taken ?? last;
        this.#why = content.detail ?? (last || waited() > PATIENCE ? STALLED : STARTING);
      } catch (error) {
        if (stopped.aborted) break;
        if (error instanceof Refusal) this.stop(error.message);
        else this.#why = NO_CONSOLE;
        await new Promise((resolve) => setTimeout(resolve, RETRY));
      }
    }
    clearInterval(checks);
  }

  async #ask(path, method) {
    const headers = { "X-Facevote": "refresh", "X-CSRFToken": this.dataset.token };
    const response = await fetch(`${this.dataset.door}/${path}`, { method, headers, cache: "no-store", signal: AbortSignal.timeout(PATIENCE) });
    if (!response.ok) throw new Refusal((await response.json()).detail);
    return response;
  }

  #draw(picture, isLive) {
    [this.canvas.width, this.canvas.height] = [picture.width, picture.height];
    this.canvas.getContext("2d").drawImage(picture, 0, 0);
    picture.close();
    this.#isLive = isLive;
    this.#paint();
  }
}

customElements.define("live-picture", LivePicture);
