// Loads the chart libraries and the screenplay font while Home is idle, so that later pages render sooner.

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export default async function ({ data: libraryPaths }) {
  if (window.lensPreloadStarted) return;
  window.lensPreloadStarted = true;
  // Parsing the libraries blocks the main thread, so the first page renders before that.
  while (!document.querySelector("h1")) await sleep(150);
  for (const path of libraryPaths) await sleep(150).then(() => import(location.origin + path));
  await sleep(150);
  const container = Object.assign(document.createElement("div"), { className: "lens-preload", inert: true });
  container.innerHTML = "<p>A <b>scene</b> <i>here</i></p><div></div>";
  document.body.append(container);
  await Plotly.newPlot(container.lastChild, [{ y: [0], mode: "markers" }], { showlegend: true, annotations: [{}] });
  Plotly.purge(container.lastChild);
  container.remove();
}
