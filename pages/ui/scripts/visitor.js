// Streamlit adds an entry to the history for a page, and another for each change of its address.
// Here, all that follows from one click, key or file shares one entry.
function oneEntryPerStep() {
  if (window.hasOneEntryPerStep) return;
  window.hasOneEntryPerStep = true;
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
  oneEntryPerStep();
  rememberRuns(data);
}
