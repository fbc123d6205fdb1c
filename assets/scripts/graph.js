// Inserts the token graph into the page. In an iframe, each new graph would reload the library.
// `data.graph` is token_graph.html, which contains script text only as JSON.

export default async function ({ data, parentElement }) {
  if (!parentElement.querySelector(".lens-graph-container")) parentElement.insertAdjacentHTML("beforeend", '<div class="lens-graph-container"></div>');
  const container = parentElement.querySelector(".lens-graph-container");
  // A canvas does not follow the theme, so the colour scheme is part of the version.
  const version = (container.requestedVersion = getComputedStyle(container).colorScheme + data.graph);
  container.ariaBusy = "true";
  await import(location.origin + data.library);
  if (container.requestedVersion !== version) return;
  const destroyGraph = () => container.querySelector(".lens-graph")?.dispatchEvent(new Event("lens-remove"));
  if (container.renderedVersion !== version) {
    destroyGraph();
    container.replaceChildren(document.createRange().createContextualFragment(data.graph));
  }
  Object.assign(container, { renderedVersion: version, ariaBusy: "false" });
  return () => container.isConnected || destroyGraph();
}
