// Shows a row's waterfall with Plotly. The figure comes whole from plots/waterfall.py; this adds what
// only the browser knows, which is the width and the font, and a link over each bar.
const SAVED_WIDTH = 760;
const SAVED_FONT = "Arial, Helvetica, sans-serif"; // which every viewer has, so that no label is cut
const WIDEST_LABELS = 300, BARS_ROOM = 310; // pixels; with less for the bars, labels go above them
const ruler = document.createElement("canvas").getContext("2d");

function element(tag, attributes, text = "") {
  const node = Object.assign(document.createElement(tag), { textContent: text });
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function textWidth(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

// A label's lines as they were typed, without the escapes of theme.literal.
function linesOf(label) {
  const signs = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#37;": "%" };
  return label.split("<br>").map((line) => line.replace(/&(lt|gt|amp|#37);/g, (code) => signs[code]));
}

// `longest` is a line to leave room for, so that the bars do not jump from row to row.
function fitted(waterfall, template, { width, family, longest = "" }) {
  const widest = (lines, size) => Math.max(...lines.map((line) => textWidth(line, `${size}px ${family}`)));
  const { ticktext, tickfont } = waterfall.layout.yaxis;
  const beside = Math.min(WIDEST_LABELS, widest([longest, ...ticktext.flatMap(linesOf)], tickfont.size));
  const isNarrow = width < Math.max(waterfall.fullWidth, beside + BARS_ROOM);
  const { data, layout } = figureAt(isNarrow ? 0 : width, waterfall), { yaxis, margin } = layout;
  const room = isNarrow ? width - 20 : beside, needed = widest(yaxis.ticktext.flatMap(linesOf), yaxis.tickfont.size);
  yaxis.tickfont.size *= Math.min(1, room / needed);
  yaxis.automargin = false;
  if (!isNarrow) margin.l = Math.ceil(room) + 12;
  return { data, layout: { ...layout, template, width, font: { ...layout.font, family } } };
}

function drawWaterfall(chart, { data, layout }, hasLinks) {
  const [plot, links] = chart.children, [bars] = data, clear = "rgba(0,0,0,0)";
  Plotly.react(plot, data, { ...layout, paper_bgcolor: clear, plot_bgcolor: clear }, { staticPlot: true });
  chart.setAttribute("aria-label", `Waterfall of ${linesOf(layout.title.text)}`);
  const axis = plot._fullLayout.yaxis, height = axis.l2p(1) - axis.l2p(0);
  const raised = (layout.yaxis.ticklabelshift ?? 0) / 2; // to cover a label above its bar
  links.replaceChildren(...bars.customdata.map((feature, at) => {
    const label = linesOf(layout.yaxis.ticktext[at]).join(" ").trim();
    const title = `${label}: ${(bars.hovertext ?? bars.text)[at]}`;
    const link = element("div", { title, "data-feature": feature, ...(hasLinks && { role: "link", tabindex: 0 }) });
    Object.assign(link.style, { top: `${axis._offset + axis.l2p(at - 0.5) - raised}px`, height: `${height}px` });
    return link;
  }));
}

function saveWaterfall(waterfall, { template, format }) {
  const figure = fitted(waterfall, template, { width: SAVED_WIDTH, family: SAVED_FONT });
  const size = { width: SAVED_WIDTH, height: figure.layout.height, scale: format === "png" ? 2 : 1 };
  Plotly.downloadImage(figure, { format, filename: "waterfall", ...size });
}
