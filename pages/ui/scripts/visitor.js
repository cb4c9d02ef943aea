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

// Streamlit takes a typed date only when the focus moves on. Enter should do, as in any other box.
function enterConfirmsDates() {
  const confirm = ({ key, target }) => {
    if (key !== "Enter" || !target.matches("[data-testid=stDateInput] [role=spinbutton]")) return;
    const around = target.closest("[data-testid=stDateInput]");
    around.tabIndex = -1;
    around.focus();
  };
  addEventListener("keydown", confirm, true);
}

// Streamlit's links to pages lack the address's choices, and open in this tab whatever key is held.
function linksOpenInNewTabs() {
  const linkOf = ({ target }) => target.closest?.("a[data-testid*=Nav][data-testid$=Link]");
  for (const kind of ["pointerdown", "keydown"]) {
    addEventListener(kind, (event) => linkOf(event) && (linkOf(event).search = location.search), true);
  }
  const leaveToBrowser = (event) => {
    if (linkOf(event) && (event.ctrlKey || event.metaKey || event.shiftKey)) event.stopPropagation();
  };
  addEventListener("click", leaveToBrowser, true);
}

// After a restart or a long sleep, the server has forgotten this tab. A click on a page would then
// reach it without the address, so the page is run again first, which does send the address.
function onReconnect(act) {
  const STATE = "data-test-connection-state";
  const app = document.querySelector(`[${STATE}]`);
  const notice = () => app.getAttribute(STATE) === "CONNECTED" && act();
  if (app) new MutationObserver(notice).observe(app, { attributeFilter: [STATE] });
}

function setCookie(name, value, days) {
  const secure = location.protocol === "https:" ? "; secure" : "";
  document.cookie = `${name}=${value}; path=/; max-age=${days * 86400}; samesite=strict${secure}`;
}

// Merged with what the cookie holds now, since another tab may have added to it.
function rememberRuns({ cookie, started, most }, days) {
  if (!started.length) return;
  const pair = document.cookie.split("; ").find((pair) => pair.startsWith(`${cookie}=`));
  const earlier = pair ? pair.slice(cookie.length + 1).split(".") : [];
  setCookie(cookie, [...new Set([...started, ...earlier])].slice(0, most).join("."), days);
}

export default function ({ data, setStateValue }) {
  window.rerunPage = () => setStateValue("reconnected", Date.now());
  if (!window.isVisitorInstalled) {
    window.isVisitorInstalled = true;
    oneEntryPerStep();
    explainOnce();
    enterConfirmsDates();
    linksOpenInNewTabs();
    onReconnect(() => window.rerunPage());
  }
  setCookie(data.owner.cookie, data.owner.secret, data.days);
  rememberRuns(data.runs, data.days);
}
