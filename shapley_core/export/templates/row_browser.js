// A table of rows beside the chosen row's waterfall. Only the rows in sight are in the page.
// A row's place is its line in the list, from 0. Its host supplies the rows, and has these methods:
//   need(places)            some rows near the view are missing, and should be given to add()
//   chose(row, isSkimming)  the visitor has chosen a row
//   sort(column, isDown)    the visitor has pressed a heading
//   unfold(isOpen), open(feature)   each only if the host offers it
const ROW_HEIGHT = 34, SPARE_ROWS = 6, ROWS_AHEAD = 40, WIDEST_COLUMN = 260;
const TALLEST = 8e6; // pixels; browsers draw nothing much taller, so a longer list scrolls faster
const FOLDED = -1;
const SKELETON = `
  <div class="list">
    <table role="grid" tabindex="0" aria-label="The explained rows">
      <thead role="rowgroup"><tr role="row" aria-rowindex="1"></tr></thead><tbody role="rowgroup"></tbody>
    </table>
    <div class="foot">
      <button class="previous" aria-keyshortcuts="K">Previous <kbd aria-hidden="true">K</kbd></button>
      <button class="next" aria-keyshortcuts="J">Next <kbd aria-hidden="true">J</kbd></button>
      <span class="note"></span>
    </div>
  </div>
  <div class="explanation">
    <button class="save" aria-label="Download the picture" title="Download the picture">
      <svg viewBox="0 0 20 20" aria-hidden="true"><path d="M10 3v10m-4-4 4 4 4-4M4 14v3h12v-3"/></svg>
    </button>
    <div class="waterfall" role="group" aria-label="Waterfall"><div class="plot"></div><div class="bars"></div></div>
    <p class="sentence" aria-live="polite"></p>
    <div class="foot"><span class="hint">Click a bar to see where its number comes from.</span><button class="unfold"></button></div>
  </div>`;

// By width, not by count: "WWW" needs more room than "iiii". All digits are drawn as wide as a zero.
function longestOf(texts, font) {
  const shapes = [...new Set(texts.map((text) => text.replace(/\d/g, "0")))];
  const widths = shapes.map((text) => textWidth(text, font));
  return shapes[widths.indexOf(Math.max(...widths))] ?? "";
}

class RowBrowser {
  rows = new Map(); // by place, those that have arrived
  lines = new Map(); // by place, the <tr> of those in sight
  place = null; // of the chosen row, which may be yet to arrive, or not in the list
  chosen = null;

  constructor(parent, host) {
    this.host = host;
    this.root = Object.assign(element("div", { class: "row-browser" }), { innerHTML: SKELETON });
    parent.append(this.root);
    this.find = (selector) => this.root.querySelector(selector);
    [this.table, this.head, this.body, this.chart] = ["table", "thead tr", "tbody", ".waterfall"].map(this.find);
    this.table.onscroll = () => this.showLines();
    this.table.onkeydown = (event) => this.onTableKey(event);
    this.body.onclick = (event) => this.onRowClick(event.target.closest("tr"));
    this.chart.onclick = (event) => this.onBar(event.target.closest("[data-feature]"));
    this.chart.onkeydown = (event) => event.key === "Enter" && this.onBar(event.target.closest("[data-feature]"));
    this.find(".previous").onclick = () => this.step(-1);
    this.find(".next").onclick = () => this.step(1);
    this.find(".unfold").onclick = () => host.unfold(!this.view.unfolded);
    this.find(".save").onclick = () => saveWaterfall(this.waterfallOf(this.chosen), this.view);
    this.find(".hint").hidden = !host.open;

    const onKey = (event) => this.onPageKey(event), redraw = () => this.view && this.redraw();
    const sizes = new ResizeObserver(redraw);
    for (const part of [this.table, this.find(".explanation")]) sizes.observe(part);
    document.addEventListener("keydown", onKey);
    document.fonts.ready.then(() => this.view && (this.fitColumns(), this.showChart()));
    this.stop = () => {
      sizes.disconnect();
      document.removeEventListener("keydown", onKey);
      clearTimeout(this.chartTimer);
      window.Plotly?.purge(this.find(".plot"));
    };
  }

  // A new list, whose rows are yet to be added. The headings stay if they can, and so their focus.
  list(view) {
    const names = (some) => JSON.stringify(some?.columns);
    if (names(view) !== names(this.view)) {
      this.head.replaceChildren(...view.columns.map((column, at) => this.heading(column, at)));
      this.longestCells = view.columns.map(() => "");
    }
    this.view = view;
    [this.longestLabel, this.place, this.isAwaited] = ["", null, false];
    this.rows.clear();
    this.lines.clear();
    this.body.replaceChildren();
    [...this.head.cells].forEach((cell, at) => {
      if (at === view.sort.column) cell.setAttribute("aria-sort", view.sort.down ? "descending" : "ascending");
      else cell.removeAttribute("aria-sort");
    });
    this.table.setAttribute("aria-rowcount", view.count + 1);
    this.body.style.height = `${Math.min(view.count * ROW_HEIGHT, TALLEST)}px`;
    Object.assign(this.find(".unfold"), { textContent: view.unfold ?? "", hidden: !view.unfold });
  }

  heading({ name, isNumber }, at) {
    const cell = element("th", { role: "columnheader", scope: "col", title: name, class: isNumber ? "number" : "" });
    cell.append(element("button", { tabindex: at ? -1 : 0 }, name));
    cell.onclick = () => this.host.sort(at, cell.getAttribute("aria-sort") === "ascending");
    return cell;
  }

  add(start, rows) {
    rows.forEach((row, at) => this.rows.set(start + at, row));
    const { font } = this;
    this.longestCells = this.longestCells.map((text, at) => longestOf([text, ...rows.map((row) => row.cells[at])], font));
    this.longestLabel ||= longestOf(rows.flatMap((row) => this.waterfallOf(row).layout.yaxis.ticktext.flatMap(linesOf)), font);
    this.fitColumns();
  }

  waterfallOf(row) {
    return patched(this.view.waterfall, row.waterfall);
  }

  get font() {
    return `14px ${getComputedStyle(this.root).fontFamily}`;
  }

  fitColumns() {
    const { font } = this;
    const widest = Math.max(170, Math.min(WIDEST_COLUMN, this.table.clientWidth / 3));
    const widths = this.view.columns.map(({ name }, at) => {
      const cells = textWidth(this.longestCells[at], font);
      return Math.ceil(Math.min(widest, 22 + Math.max(cells, Math.min(170, textWidth(name, font) + 6))));
    });
    this.table.style.setProperty("--columns", widths.map((width) => `minmax(${width}px, ${width}fr)`).join(" "));
    this.table.style.setProperty("--width", `${widths.reduce((a, b) => a + b)}px`);
  }

  // Shows the rows that were added, and the chosen one if the host gives it.
  show(chosen) {
    if (chosen) {
      [this.place, this.chosen, this.isAwaited] = [chosen.place, chosen, false];
      this.reveal(true);
      this.showChart();
    }
    if (this.isAwaited && this.rows.has(this.place)) this.choose(this.place);
    else this.showLines();
  }

  choose(place, isSkimming = false) {
    this.place = Math.max(0, Math.min(place, this.view.count - 1));
    this.isAwaited = !this.rows.has(this.place);
    if (!this.isAwaited) {
      this.chosen = this.rows.get(this.place);
      isSkimming ? this.showChartSoon() : this.showChart();
      this.host.chose(this.chosen.row, isSkimming);
    }
    this.reveal(false);
    this.showLines();
  }

  step(by, isSkimming) {
    if (this.view.count) this.choose(this.place === null ? 0 : this.place + by, isSkimming);
  }

  get room() {
    return this.table.clientHeight - ROW_HEIGHT;
  }

  // Pixels of the list that pass for each pixel scrolled.
  get speed() {
    return Math.max(1, (this.view.count * ROW_HEIGHT - this.room) / (TALLEST - this.room));
  }

  reveal(inMiddle) {
    const top = (this.place ?? 0) * ROW_HEIGHT, shown = this.table.scrollTop * this.speed;
    const lowest = top + ROW_HEIGHT - this.room;
    if (shown <= top && shown >= lowest) return;
    const middle = top - ROW_HEIGHT * Math.floor(this.room / ROW_HEIGHT / 2);
    this.table.scrollTop = (inMiddle ? middle : shown > top ? top : lowest) / this.speed;
  }

  redraw() {
    this.showLines();
    if (this.chart.clientWidth !== this.drawnWidth) this.showChart();
  }

  showLines() {
    const { count, note } = this.view, scrolled = this.table.scrollTop, shown = scrolled * this.speed;
    const near = (spare) => {
      const first = Math.max(0, Math.floor(shown / ROW_HEIGHT) - spare);
      const end = Math.min(count, Math.ceil((shown + this.room) / ROW_HEIGHT) + spare);
      return Array.from({ length: end - first }, (_, at) => first + at);
    };
    const places = near(SPARE_ROWS);
    for (const [place, line] of this.lines) {
      if (!places.includes(place)) this.lines.delete(place), line.remove();
    }
    let before = null;
    for (const place of places) {
      let line = this.lines.get(place);
      if (!line) {
        line = element("tr", { role: "row", id: `listed-${place}`, "aria-rowindex": place + 2 });
        this.lines.set(place, line);
        before ? before.after(line) : this.body.prepend(line);
      }
      if (!line.cells.length && this.rows.has(place)) line.append(...this.cells(this.rows.get(place)));
      line.style.top = `${place * ROW_HEIGHT - shown + scrolled}px`;
      line.setAttribute("aria-selected", place === this.place);
      before = line;
    }
    if (this.lines.has(this.place)) this.table.setAttribute("aria-activedescendant", `listed-${this.place}`);
    else this.table.removeAttribute("aria-activedescendant");
    this.find(".previous").setAttribute("aria-disabled", !this.place);
    this.find(".next").setAttribute("aria-disabled", !count || this.place === count - 1);
    this.find(".note").textContent = this.place === null && count ? `${note}, without the selected one` : note;
    const missing = near(ROWS_AHEAD).filter((place) => !this.rows.has(place));
    if (missing.length) this.host.need(missing);
  }

  cells(row) {
    return row.cells.map((text, at) => {
      const cell = element("td", { role: "gridcell" }, text);
      if (this.view.columns[at].isNumber) cell.className = "number";
      if (text.length > 18) cell.title = text;
      return cell;
    });
  }

  showChart(width = this.chart.clientWidth) {
    clearTimeout(this.chartTimer);
    this.chartTimer = null;
    if (!this.chosen || !(this.drawnWidth = width)) return;
    if (!window.Plotly) return this.showChartSoon(); // a page may still be loading it
    const look = { width, family: getComputedStyle(this.root).fontFamily, longest: this.longestLabel };
    drawWaterfall(this.chart, fitted(this.waterfallOf(this.chosen), this.view.template, look), Boolean(this.host.open));
    this.find(".sentence").textContent = this.chosen.sentence;
  }

  // A held key can repeat faster than Plotly draws, so only the latest of its rows is drawn.
  showChartSoon() {
    this.chartTimer ??= setTimeout(() => this.showChart(), 16);
  }

  // Where the waterfall is under the table, a tap brings both into view. Nothing else moves the page.
  onRowClick(line) {
    if (!line) return;
    this.choose(line.getAttribute("aria-rowindex") - 2);
    if (this.chart.getBoundingClientRect().top > this.table.getBoundingClientRect().bottom) {
      this.root.scrollIntoView({ behavior: "smooth" });
    }
  }

  onBar(bar) {
    if (!bar) return;
    const feature = Number(bar.dataset.feature);
    feature === FOLDED ? this.host.unfold?.(true) : this.host.open?.(feature, this.chosen.row);
  }

  onTableKey(event) {
    if (event.altKey || event.metaKey) return;
    const page = Math.floor(this.room / ROW_HEIGHT) - 1, all = this.view.count;
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all }[event.key];
    const side = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
    const heading = event.target.closest("th");
    if (by) {
      this.table.focus({ preventScroll: true });
      this.step(by, event.repeat);
    } else if (heading && side) heading[side]?.firstChild.focus();
    else return;
    event.preventDefault();
  }

  onPageKey(event) {
    const by = { j: 1, k: -1 }[event.key?.toLowerCase()];
    const isTyping = event.target.closest?.("input:not([type=checkbox]), textarea, select, [contenteditable]");
    // The box of classes keeps the focus after a choice, which is just when rows are gone through.
    const isClassChosen = event.target.matches?.("select#class, [aria-label=Class][aria-expanded=false]");
    if (!by || (isTyping && !isClassChosen) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.step(by, event.repeat);
  }
}
