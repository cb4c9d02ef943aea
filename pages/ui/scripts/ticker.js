// Runs its fragment again and again. Streamlit's own timer would undo a page switch that is under
// way, so this one rests while a script runs, and for a while after a press that could begin one.
const EVERY = 1_500, REST = 6_000; // milliseconds
const IDLE = "[data-test-script-state=notRunning]";
let pressedAt = -REST;

export default function ({ parentElement, setTriggerValue }) {
  const notice = ({ target }) => target.closest("button, a") && (pressedAt = performance.now());
  addEventListener("click", notice, true);
  const timer = setInterval(() => {
    const isQuiet = performance.now() > pressedAt + REST && document.querySelector(IDLE);
    if (isQuiet && !document.hidden) setTriggerValue("tick", true);
  }, EVERY);

  parentElement.stop?.();
  return (parentElement.stop = () => {
    clearInterval(timer);
    removeEventListener("click", notice, true);
  });
}
