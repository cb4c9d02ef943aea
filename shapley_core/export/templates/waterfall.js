// One row's waterfall as SVG. Python has chosen every number and word; this only places them.
const RAISES = "#fb0655", LOWERS = "#008bfb", MUTED = "#8b93a3", ACTUAL = "#00a896";
const QUIET = { opacity: 0.72 }; // for text, since no one grey is easy to read in both themes
const NARROW = 440; // pixels, below which each label goes above its bar
const LINE = 16;
const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

// Breaks at spaces where it can. What does not fit in `most` lines is cut, with an ellipsis.
function wrap(text, font, width, most) {
  const lines = [];
  while (lines.length < most && textWidth(text, font) > width) {
    const letters = [...text];
    let end = Math.min(letters.length, Math.ceil(width / 3));
    while (end > 1 && textWidth(letters.slice(0, end).join("") + "…", font) > width) end--;
    if (lines.length === most - 1) return [...lines, letters.slice(0, end).join("") + "…"];
    const space = letters.lastIndexOf(" ", end);
    if (space > end / 2) end = space + 1;
    lines.push(letters.slice(0, end).join(""));
    text = letters.slice(end).join("");
  }
  return [...lines, text];
}

// In a long label, the name is cut before the row's value is.
function wrapLabel(label, font, width) {
  const lines = wrap(label, font, width, 3), split = label.indexOf(" = ") + 1;
  if (lines.length < 3 || !split) return lines;
  return [...wrap(label.slice(0, split), font, width, 3), ...wrap(label.slice(split), font, width, 2)];
}

function shape(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  parent?.append(node);
  return node;
}

function paragraph(parent, lines, x, y, attributes) {
  const node = shape(parent, "text", attributes);
  lines.forEach((line, at) => shape(node, "tspan", { x, y: y + at * LINE }, line));
}

// `longest` is a label to leave room for, so that the bars do not jump from row to row.
function drawWaterfall(steps, { subtitle, axis }, { width, family, longest = "" }) {
  const font = `13px ${family}`, bold = `600 ${font}`, isNarrow = width < NARROW;
  const widest = (texts, font) => Math.max(...texts.map((text) => textWidth(text, font)));
  const svg = shape(null, "svg", {
    width, role: "group", "aria-label": `Waterfall of ${steps.title}`, direction: "ltr",
    fill: "currentColor", "font-family": family, "font-size": 13,
  });
  const behind = shape(svg, "g", { stroke: MUTED });
  const rule = (x1, y1, x2, y2, look) => shape(behind, "line", { x1, y1, x2, y2, ...look });
  const faint = { opacity: 0.16 }, dotted = { "stroke-dasharray": "2 3" };

  const title = wrap(steps.title, `600 16px ${family}`, width - 44, 1);
  paragraph(svg, title, 2, 18, { class: "gtitle", "font-size": 16, "font-weight": 600 });
  const about = wrap(subtitle, `12px ${family}`, width - 44, 3);
  paragraph(svg, about, 2, 37, { ...QUIET, "font-size": 12 });
  const top = 32 + LINE * about.length;

  const labelRoom = isNarrow ? width - 4 : Math.min(0.4 * width, widest([longest, ...steps.labels], font) + 1);
  const left = isNarrow ? 0 : labelRoom + 14, [low, high] = steps.range;

  // At each end of the axis, the room that the bars' texts need even if the bars are at their shortest.
  const tightest = (width - left - 2 * (widest(steps.texts, bold) + 8)) / (high - low);
  let reached = steps.start.at, before = 16, after = 16;
  steps.effects.forEach((effect, at) => {
    const needed = textWidth(steps.texts[at], bold) + 8;
    reached += effect;
    if (effect < 0) before = Math.max(before, needed - (reached - low) * tightest);
    else after = Math.max(after, needed - (high - reached) * tightest);
  });
  const scale = (width - left - before - after) / (high - low);
  const x = (value) => left + before + (value - low) * scale;

  function mark({ name, amount }, centre, y, attributes) {
    [amount] = wrap(amount, bold, (width - left) / 2, 1);
    const half = (textWidth(`${name} `, font) + textWidth(amount, bold)) / 2 + 2;
    const at = Math.max(half + left, Math.min(centre, width - half));
    const node = shape(svg, "text", { x: at, y, "text-anchor": "middle", ...attributes }, `${name} `);
    shape(node, "tspan", { "font-weight": 600 }, amount);
  }

  const count = steps.effects.length, room = isNarrow ? 24 : Math.max(28, Math.min(48, 52 - 2 * count));
  const thickness = Math.round(0.66 * room);
  let y = top + 26, level = steps.start.at, lastEdge = top + 19;
  mark(steps.start, x(level), top + 14);
  steps.effects.forEach((effect, at) => {
    const label = wrapLabel(steps.labels[at], font, labelRoom), tall = LINE * label.length;
    const height = isNarrow ? room + tall + 4 : Math.max(room, tall + 4);
    const middle = isNarrow ? y + height - room / 2 - 2 : y + height / 2, edge = middle - thickness / 2;
    const from = x(level), to = x((level += effect)), sign = effect < 0 ? -1 : 1;
    const fill = effect > 0 ? RAISES : effect < 0 ? LOWERS : MUTED;
    const bar = shape(svg, "g", { class: "bar", "data-feature": steps.features[at] });
    shape(bar, "title", {}, `${steps.labels[at]}: ${steps.texts[at]}${steps.margins?.[at] ?? ""}`);
    shape(bar, "rect", { class: "reach", x: 0, y, width, height, rx: 6, fill: "none" });
    if (isNarrow) paragraph(bar, label, 2, y + 15, { class: "label" });
    else paragraph(bar, label, labelRoom + 2, middle - tall / 2 + 12, { class: "label", "text-anchor": "end" });
    const length = Math.max(Math.abs(to - from), 1);
    shape(bar, "rect", { class: "effect", x: Math.min(from, to), y: edge, width: length, height: thickness, rx: 2, fill });
    const beside = { x: to + 5 * sign, y: middle + 4.5, "text-anchor": sign < 0 ? "end" : "start" };
    shape(bar, "text", { class: "amount", ...beside, fill, "font-weight": 600 }, steps.texts[at]);
    if (steps.reaches?.[at]) {
      const reach = steps.reaches[at] * scale;
      const d = `M${to - reach} ${edge + thickness}v6m0 -3h${2 * reach}m0 -3v6`;
      shape(bar, "path", { d, fill: "none", stroke: MUTED, "stroke-width": 1.2 });
    }
    rule(from, lastEdge, from, isNarrow && !at ? y : edge, at ? { opacity: isNarrow ? 0.3 : 0.5 } : dotted);
    if (isNarrow) rule(0, y, width, y, { opacity: 0.25 }); // a bar can be far from its label
    lastEdge = edge + thickness;
    y += height;
  });
  rule(x(level), lastEdge, x(level), y + 7, dotted);
  mark(steps.end, x(level), y + 20);
  y += 28;

  if (steps.actual) {
    const { at } = steps.actual, look = { class: "actual", fill: ACTUAL };
    const centre = at < low ? left + 6 : at > high ? width - 6 : x(at);
    const outline = at < low ? "m-5 0l9 -5v10z" : at > high ? "m5 0l-9 -5v10z" : "m-5 0l5 -5l5 5l-5 5z";
    rule(x(level), y + 3, centre, y + 3, { ...dotted, stroke: ACTUAL });
    rule(x(level), y - 1, x(level), y + 7, { stroke: ACTUAL });
    shape(svg, "path", { d: `M${centre} ${y + 3}${outline}`, fill: ACTUAL });
    mark(steps.actual, centre, y + 23, look);
    y += 30;
  }

  const tickRoom = widest(steps.ticks.map(([, text]) => text), font) + 14;
  const ticks = steps.ticks.filter(([at]) => x(at) >= left + tickRoom / 2 - 7 && x(at) <= width - tickRoom / 2 + 7);
  let free = -Infinity;
  for (const [at, text] of ticks) {
    if (x(at) < free) continue;
    free = x(at) + tickRoom;
    rule(x(at), isNarrow ? y - 2 : top + 20, x(at), y + 3, isNarrow ? {} : faint);
    shape(svg, "text", { class: "tick", x: x(at), y: y + 17, "text-anchor": "middle", ...QUIET }, text);
  }
  if (isNarrow) rule(0, y - 2, width, y - 2, { opacity: 0.3 });
  const name = wrap(axis, font, width - left - 4, 2);
  paragraph(svg, name, (left + width) / 2, y + 36, { "text-anchor": "middle", ...QUIET });
  const height = y + 26 + LINE * name.length;
  svg.setAttribute("height", height);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  return svg;
}

// Drawn again on white, and in a font that every viewer has, so that no label is cut.
async function saveWaterfall(steps, common, format) {
  const svg = drawWaterfall(steps, common, { width: 760, family: "Arial, Helvetica, sans-serif" });
  const [width, height] = [760 + 32, Number(svg.getAttribute("height")) + 32];
  const picture = shape(null, "svg", { width, height, color: "#2b3040" });
  shape(picture, "rect", { width, height, fill: "white" });
  shape(picture, "g", { transform: "translate(16 16)" }).append(svg);
  let href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(picture))}`;
  if (format === "png") {
    const image = Object.assign(new Image(), { src: href });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 2 * width, height: 2 * height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  Object.assign(document.createElement("a"), { href, download: `waterfall.${format}` }).click();
}
