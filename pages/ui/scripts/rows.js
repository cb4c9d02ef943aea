// Joins the row browser to the server, which sends its rows in blocks and is told what was chosen.
// A message repeats all that the server has not yet heard, since Streamlit may skip one.
const SKIMMING_PAUSE = 200; // milliseconds without a key, after which the row is reported
const SOON = "soon"; // in place of the id of a message that is about to go
const BELOW_TABLE = 66; // pixels

function connect(parent) {
  const link = { unheard: {}, awaited: null, timer: null, blocks: [] };

  function send() {
    clearTimeout(link.timer);
    link.timer = null;
    link.awaited = `${Date.now()} ${Math.random()}`;
    const { id, block } = browser.view;
    const blocks = link.blocks.filter((number) => !browser.rows.has(number * block));
    link.setStateValue("message", { id: link.awaited, view: id, blocks, ...link.unheard });
  }

  // Streamlit draws its own page again as it sends, so that waits until the row has been painted.
  function tell(changes, pause = 30) {
    Object.assign(link.unheard, changes);
    clearTimeout(link.timer);
    link.timer = setTimeout(send, pause);
  }

  const host = {
    need(places) {
      link.blocks = [...new Set(places.map((place) => Math.floor(place / browser.view.block)))];
      if (link.awaited) return;
      link.awaited = SOON;
      tell({});
    },
    chose(row, isSkimming) {
      if (link.awaited === SOON) link.unheard.row = row;
      else tell({ row }, isSkimming ? SKIMMING_PAUSE : undefined);
    },
    unfold: (unfolded) => tell({ unfolded }),
    open: (feature, row) => tell({ feature, row }),
    sort(column, down) {
      delete link.unheard.row;
      tell({ sort: [browser.view.names[column], down] });
    },
  };
  const browser = new RowBrowser(parent, host);

  function fitHeight() {
    const scrolled = parent.closest("[data-testid=stMain]")?.scrollTop ?? 0;
    const top = browser.root.getBoundingClientRect().top + scrolled;
    const rows = Math.max(10, Math.floor((innerHeight - top - BELOW_TABLE) / ROW_HEIGHT));
    browser.root.style.setProperty("--table-height", `${rows * ROW_HEIGHT + 2}px`);
  }
  addEventListener("resize", fitHeight);

  // A switch of page would drop a row that the server has not heard of, so it waits for that, once.
  function holdLink(event) {
    const anchor = event.target.closest("a[href]");
    if (!anchor || !("row" in link.unheard) || link.held) return;
    event.preventDefault();
    event.stopPropagation();
    link.held = anchor;
    send();
  }
  addEventListener("click", holdLink, true);

  link.receive = ({ view, blocks, chosen, heard, session }) => {
    // A new session, as after a restart, will never answer what was sent before it began.
    if (link.session !== (link.session = session) && link.awaited) tell({});
    if (link.awaited === heard) {
      link.awaited = null;
      if (!link.timer) link.unheard = {};
    }
    const isNew = view.id !== browser.view?.id;
    if (isNew) browser.list(view), (link.isOutdated = true);
    browser.view = view;
    for (const [start, rows] of blocks) browser.add(start, rows);
    fitHeight();
    // The server decides on the row only once it has heard of every choice that was made here.
    const isBehind = "row" in link.unheard || browser.isAwaited;
    const isNews = !isBehind && (link.isOutdated || chosen.row !== browser.chosen.row);
    if (isNews) link.isOutdated = false;
    browser.show(isNews ? chosen : null);
    if (link.held && !("row" in link.unheard)) link.held.click(), (link.held = null);
  };
  link.stop = () => {
    clearTimeout(link.timer);
    removeEventListener("resize", fitHeight);
    removeEventListener("click", holdLink, true);
    browser.stop();
  };
  return link;
}

export default function ({ data, parentElement, setStateValue }) {
  const link = (parentElement.link ??= connect(parentElement));
  link.setStateValue = setStateValue;
  link.receive(data);
  // Streamlit also cleans up after a call that a later one overtook, while the table is still there.
  return () => parentElement.isConnected || link.stop();
}
