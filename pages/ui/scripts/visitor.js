// Streamlit adds an entry to the history for a page, and another for each change of its address.
// Here, all that follows from one click, key or file shares one entry.
function oneEntryPerStep() {
  let newStep = false;
  for (const kind of ["pointerdown", "click", "keydown", "change", "drop"]) {
    addEventListener(kind, () => (newStep = true), true);
  }
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    newStep ? push(...entry) : history.replaceState(...entry);
    newStep = false;
  };
}

// A second press would reach the server after its switch to Explore, and make it switch again while
// the progress timer ticks. So it is not sent, unless the visitor has done something else or waited.
function explainOnce() {
  const PATIENCE = 10_000;
  let pressed, pressedAt;
  for (const kind of ["click", "keydown"]) {
    const notice = (event) => {
      const button = event.target.closest(".st-key-explain button");
      if (!button) pressed = null;
      if (!button || kind !== "click") return;
      if (button === pressed && event.timeStamp < pressedAt + PATIENCE) event.stopPropagation();
      else [pressed, pressedAt] = [button, event.timeStamp];
    };
    addEventListener(kind, notice, true);
  }
}

// Merged with what the cookie holds now, since another tab may have added to it.
function rememberRuns({ cookie, started, most, days }) {
  if (!started.length) return;
  const pair = document.cookie.split("; ").find((pair) => pair.startsWith(`${cookie}=`));
  const earlier = pair ? pair.slice(cookie.length + 1).split(".") : [];
  const tokens = [...new Set([...started, ...earlier])].slice(0, most).join(".");
  const secure = location.protocol === "https:" ? "; secure" : "";
  document.cookie = `${cookie}=${tokens}; path=/; max-age=${days * 86400}; samesite=strict${secure}`;
}

export default function ({ data }) {
  if (!window.isVisitorInstalled) {
    window.isVisitorInstalled = true;
    oneEntryPerStep();
    explainOnce();
  }
  rememberRuns(data);
}
