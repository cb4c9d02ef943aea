// Unpacks the figures of browser_figures.py.
function patched(old, patch) {
  if (patch?.constructor !== Object || typeof old !== "object" || !old) return patch;
  const merged = Array.isArray(old) ? [...old] : { ...old };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else merged[key] = patched(old[key], value);
  }
  return merged;
}

// A copy, since Plotly writes into what it is given.
function figureAt(width, { data, layout, wide, narrow, fullWidth }) {
  return structuredClone(patched({ data, layout }, width < fullWidth ? narrow : wide));
}
