// The list of columns on Data. Each message repeats all the edits that the server has not yet
// heard, since Streamlit may skip one, and an answer is drawn only once it has heard them all.
const MANY = 30; // columns, past which the list can be searched
const FRAME = `<header>
  <input type="checkbox" aria-label="All features" title="Untick all, or tick all that are proposed">
  <span>Features: what to predict it from</span>
  <button type="button" aria-expanded="false">Groups and stages</button></header>
  <input type="search" aria-label="Find a column">
  <p>A <b>group</b> counts as one feature. Earlier <b>stages</b> get their credit first, so put
  causes before what they affect. <b>Controls</b>, such as age, come before all, as one bar.</p>
  <ul></ul>`;
const LINE = `<label><input type="checkbox" name="used"><span></span><small></small></label>
  <select name="group"></select><select name="stage"></select>`;

function build(parent) {
  const root = parent.appendChild(document.createElement("div"));
  Object.assign(root, { className: "column-list", innerHTML: FRAME, unheard: [], serial: 0 });
  const [all, opener, search, list] = root.querySelectorAll("input, button, ul");
  const ticks = () => [...list.querySelectorAll("li:not([hidden]) input")];

  function tell(fields) {
    for (const field of fields) {
      root.serial = Math.max(root.serial + 1, Date.now());
      const value = field.name === "used" ? field.checked : field.value;
      root.unheard.push([root.serial, field.closest("li").dataset.name, field.name, value]);
    }
    root.send("edits", [...root.unheard]);
    markAll();
  }
  function markAll() {
    const count = list.querySelectorAll("input:checked").length;
    search.placeholder = `Find a column (${count} of ${list.children.length} are ticked)`;
    all.checked = ticks().every((tick) => tick.checked);
    all.indeterminate = !all.checked && ticks().some((tick) => tick.checked);
  }
  list.onchange = ({ target }) => tell([target]);
  all.onchange = () => {
    const ticked = ticks().filter((tick) => tick.checked);
    const proposed = ticks().filter((tick) => tick.matches("label:has(small:empty) *"));
    const changing = ticked.length ? ticked : proposed;
    for (const tick of changing) tick.checked = !tick.checked;
    tell(changing);
  };
  opener.onclick = () => (opener.ariaExpanded = root.classList.toggle("arranging"));
  search.oninput = () => {
    const wanted = search.value.toLowerCase();
    for (const line of list.children) line.hidden = !line.querySelector("span").title.toLowerCase().includes(wanted);
    markAll();
  };

  root.draw = ({ columns, options }) => {
    const names = columns.map((column) => column.name);
    if (root.names !== (root.names = JSON.stringify(names))) {
      list.innerHTML = `<li>${LINE}</li>`.repeat(names.length);
      search.hidden = names.length <= MANY;
      search.value = "";
      list.style.setProperty("--longest", Math.max(...columns.map(({ title }) => title.length)));
    }
    columns.forEach((column, at) => fill(list.children[at], column, options));
    opener.disabled = columns.some((column) => column.group || column.stage);
    if (opener.disabled) root.classList.add("arranging");
    markAll();
  };
  return root;
}

// In place, so that the focus, the scrolling and an open menu all stay.
function fill(line, column, options) {
  const [tick, name, note, ...menus] = line.querySelectorAll("input, span, small, select");
  line.dataset.name = column.name;
  name.textContent = name.title = column.title;
  note.textContent = column.note;
  tick.checked = column.used;
  for (const menu of menus) {
    const offered = options[menu.name];
    if (menu.offered !== (menu.offered = JSON.stringify(offered))) {
      menu.replaceChildren(...offered.map(([value, words]) => new Option(words, value)));
    }
    if (menu.value !== column[menu.name]) menu.value = column[menu.name];
    menu.ariaLabel = `${menu.name} of ${column.name}`;
    menu.classList.toggle("set", menu.selectedIndex > 0);
    menu.style.setProperty("--place", menu.selectedIndex - 1);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = (parentElement.list ??= build(parentElement));
  root.send = setStateValue;
  root.unheard = root.unheard.filter(([serial]) => serial > data.heard);
  if (!root.unheard.length) root.draw(data);
}
