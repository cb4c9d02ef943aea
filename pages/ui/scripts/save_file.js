// Saves a text as a file, once for each press of a button.
export default function ({ data }) {
  if (window.lastSavedFile === data.press) return;
  window.lastSavedFile = data.press;
  const href = URL.createObjectURL(new Blob([data.text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: data.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
