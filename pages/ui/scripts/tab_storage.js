// Keeps a text for as long as the browser's tab lives, and hands it back after a refresh.
export default function ({ data, setStateValue }) {
  try {
    if (data.text === null) setStateValue("found", { text: sessionStorage.getItem(data.name) });
    else sessionStorage.setItem(data.name, data.text);
  } catch {
    // Storage is switched off or full. The page still works until it is refreshed.
    if (data.text === null) setStateValue("found", { text: null });
  }
}
