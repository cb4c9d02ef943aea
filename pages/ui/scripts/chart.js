// Tells the page how wide a chart's column is, but only when that changes how the chart is drawn.
// It also mends what Streamlit's own chart does badly.
const STEP = 20;

// A chart is replaced whenever its figure changes, as it does when a dot is selected.
function keepZoom(plot, memory) {
  if (!plot?.on || plot === memory.plot) return;
  memory.plot = plot;
  const { layout } = plot, ticksOf = (name) => layout.meta?.[name]?.[0] ?? layout[name]?.ticktext;
  const subject = JSON.stringify(["xaxis", "yaxis"].map((name) => [layout[name]?.title?.text, ticksOf(name)]));
  if (subject !== memory.subject) Object.assign(memory, { subject, zoom: {} });
  const restore = () => {
    const isLost = ([name, end]) => plot.layout[name.slice(0, 5)].range?.[name.at(-2)] !== end;
    if (Object.entries(memory.zoom).some(isLost)) window.Plotly?.relayout(plot, { ...memory.zoom });
  };
  restore();
  plot.on("plotly_react", restore); // Streamlit draws a new chart more than once
  plot.on("plotly_relayout", (changes) => {
    const ends = Object.entries(changes).filter(([name]) => /^[xy]axis\.range\[/.test(name));
    if (ends.length) Object.assign(memory.zoom, Object.fromEntries(ends));
    else if (Object.keys(changes).some((name) => /^[xy]axis\.(auto)?range$/.test(name))) memory.zoom = {};
  });
  tickWhenZoomed(plot);
}

// A saved picture lacks the page's font, so it must be laid out in the one that it will be shown in.
function saveInCommonFont(event) {
  const plot = event.target.closest(".modebar-btn[data-title^=Download]")?.closest(".js-plotly-plot");
  if (!plot) return;
  const { layout } = plot, common = (key, value) => (key === "family" ? "Arial, Helvetica, sans-serif" : value);
  plot.layout = JSON.parse(JSON.stringify(layout, common));
  setTimeout(() => (plot.layout = layout));
}

export default function ({ data, parentElement, setStateValue }) {
  const column = parentElement.closest("[data-testid=stVerticalBlock]");
  let timer;
  const observer = new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const width = Math.min(data.enough, STEP * Math.floor(column.clientWidth / STEP));
      if (width > 0 && width !== data.drawn) setStateValue("width", width);
    }, 100);
  });
  observer.observe(column);

  // Plotly would take a swipe for a drag. Kept from it, a swipe scrolls and a tap is a click.
  const keepFromPlotly = (event) => event.target.closest(".draglayer") && event.stopPropagation();
  column.addEventListener("touchstart", keepFromPlotly, { capture: true, passive: true });

  column.addEventListener("click", saveInCommonFont, true);

  const memory = (parentElement.memory ??= {});
  const charts = new MutationObserver(() => {
    keepZoom(column.querySelector(`.st-key-${data.name} .js-plotly-plot:has(.gtitle)`), memory);
  });
  charts.observe(column, { childList: true, subtree: true });

  // Streamlit calls this again with new data, and cleans up only when the chart is gone.
  parentElement.stop?.();
  return (parentElement.stop = () => {
    clearTimeout(timer);
    observer.disconnect();
    charts.disconnect();
    column.removeEventListener("click", saveInCommonFont, true);
    column.removeEventListener("touchstart", keepFromPlotly, { capture: true });
  });
}
