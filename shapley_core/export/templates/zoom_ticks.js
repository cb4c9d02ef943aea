// Shows the coarsest of a figure's sets of ticks that has enough of them in view.
const FEWEST_TICKS = 3;

function tickWhenZoomed(plot) {
  function retick() {
    for (const [name, ladder] of Object.entries(plot.layout.meta ?? {})) {
      const { range: [low, high], tickvals: shown } = plot.layout[name];
      const suits = (ticks) => ticks.filter(([at]) => low <= at && at <= high).length >= FEWEST_TICKS;
      const ticks = ladder.find(suits) ?? ladder.at(-1);
      const [tickvals, ticktext] = [0, 1].map((part) => ticks.map((tick) => tick[part]));
      if (String(tickvals) === String(shown)) continue;
      window.Plotly?.relayout(plot, { [`${name}.tickvals`]: tickvals, [`${name}.ticktext`]: ticktext });
    }
  }
  retick();
  for (const change of ["plotly_relayout", "plotly_react"]) plot.on(change, retick);
}
