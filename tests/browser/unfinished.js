// Runs before the page's own scripts, and keeps track of what the page has begun and not finished.
({ rerun, upload, started, finished, cutShort }) => {
  const LONGEST_DEBOUNCE = 300; // milliseconds; longer timers close toasts and the like
  const { setTimeout: set, clearTimeout: clear } = window;
  const timers = new Set();
  let script = location.protocol === "http:" ? "awaited" : "", transfers = 0;

  // The top level of a protocol buffer: by field number, its integer or its length.
  function fieldsOf(message) {
    const bytes = new Uint8Array(message), fields = new Map();
    let at = 0;
    function integer() {
      let value = 0, scale = 1;
      for (; bytes[at] > 127; scale *= 128) value += (bytes[at++] - 128) * scale;
      return value + bytes[at++] * scale;
    }
    while (at < bytes.length) {
      const tag = integer(), value = integer();
      fields.set(tag >> 3, value);
      if ((tag & 7) === 2) at += value;
    }
    return fields;
  }

  // Streamlit's own mark says "running" only once the server has answered.
  window.WebSocket = class extends WebSocket {
    constructor(...address) {
      super(...address);
      this.addEventListener("message", (event) => {
        const { data, isTrusted } = event;
        if (window.messageDelay && isTrusted) {
          event.stopImmediatePropagation();
          const deliver = () => (transfers--, this.dispatchEvent(new MessageEvent("message", { data })));
          return transfers++, set(deliver, messageDelay);
        }
        const fields = fieldsOf(data);
        if (fields.has(started)) script = "running";
        const isOver = fields.has(finished) && fields.get(finished) !== cutShort;
        if (isOver && script === "running") script = "";
      });
    }
    send(message) {
      const fields = fieldsOf(message); // an upload asks for its address first, and ends in a rerun
      if (fields.has(rerun) || fields.has(upload)) script = "asked for";
      super.send(message);
    }
  };

  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (body) {
    transfers++;
    this.addEventListener("loadend", () => transfers--);
    send.call(this, body);
  };

  window.setTimeout = (act, pause = 0, ...given) => {
    const timer = set(() => (timers.delete(timer), act(...given)), pause);
    if (pause <= LONGEST_DEBOUNCE) timers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (timers.delete(timer), clear(timer));

  const LATE = `[data-testid=stApp]:not([data-test-script-state=notRunning]), [data-stale=true],
    [data-testid=stSkeleton]`;
  const isMoving = (animation) => animation.playState === "running";

  window.unfinished = () =>
    (script && `a script is ${script}`) ||
    (transfers && "an upload, or a delayed message") ||
    (timers.size && "a timer") ||
    document.querySelector(LATE)?.outerHTML.slice(0, 200) ||
    (document.getAnimations().some(isMoving) && "an animation");

  // One step can begin the next a frame later: a chart is drawn, and then measured.
  window.isSettled = (wait) => {
    if (unfinished()) wait.frames = 0;
    else if (wait.frames >= 2) return true;
    else wait.next ||= requestAnimationFrame(() => (wait.frames++, (wait.next = 0)));
  };

  // With no graphics card, a pulsing placeholder takes more of the processor than the page itself.
  const still = new CSSStyleSheet();
  still.replaceSync(`*, ::before, ::after {
    animation-duration: 0s !important; animation-delay: 0s !important; transition: none !important;
  }`);
  document.adoptedStyleSheets.push(still);
}
