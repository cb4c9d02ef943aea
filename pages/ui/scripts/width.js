// Tells the page how wide a chart's column is, but only when that changes how the chart is drawn.
const STEP = 20;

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

  // Streamlit calls this again with new data, and cleans up only when the chart is gone.
  parentElement.stop?.();
  return (parentElement.stop = () => {
    clearTimeout(timer);
    observer.disconnect();
    column.removeEventListener("touchstart", keepFromPlotly, { capture: true });
  });
}
