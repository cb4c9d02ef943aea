// Scrolls the table to its selected row, and on a phone the page to the waterfall under it.
const ROW_HEIGHT = 35;

export default function ({ data, parentElement: memory }) {
  if (memory.shown === `${data.table} ${data.position}`) return;
  const isFirst = memory.shown === undefined;
  memory.shown = `${data.table} ${data.position}`;
  cancelAnimationFrame(memory.frame);

  function attempt() {
    const table = document.querySelector(`.st-key-${data.table} .dvn-scroller`);
    if (!table || table.scrollHeight < ROW_HEIGHT * data.rows) {
      memory.frame = requestAnimationFrame(attempt);
      return;
    }
    // The page may have replaced the table, which should look as if it had stayed.
    if (table !== memory.table) table.scrollTo(memory.left ?? 0, memory.top ?? 0);
    memory.table = table;
    table.onscroll = () => Object.assign(memory, { left: table.scrollLeft, top: table.scrollTop });

    const top = ROW_HEIGHT * data.position, room = table.clientHeight - 2 * ROW_HEIGHT;
    if (top < table.scrollTop || top > table.scrollTop + room) {
      table.scrollTop = ROW_HEIGHT * Math.ceil((top - room / 2) / ROW_HEIGHT);
    }
    const chart = document.querySelector(".st-key-waterfall")?.getBoundingClientRect();
    if (!isFirst && chart?.top > table.getBoundingClientRect().bottom) {
      table.closest(".stElementContainer").scrollIntoView({ behavior: "smooth" });
    }
  }
  attempt();
  return () => cancelAnimationFrame(memory.frame);
}
