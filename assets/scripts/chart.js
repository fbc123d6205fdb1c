// Renders a Plotly figure, and updates it in place. Streamlit's own chart remounts on every change, which
// resets the zoom and renders each figure several times.

const FRAME_HTML = '<div class="lens-plot" role="figure"><canvas></canvas><div></div></div>';
const MAX_SVG_MARKERS = 100; // per trace
const NARROW_WIDTH = 640, LEGEND_HEIGHT = 50, PRINT_WIDTH = 680; // pixels
const TRANSPARENT = "rgba(0,0,0,0)", GRID_COLOUR = "rgba(128,128,128,0.2)";
const AXIS = { gridcolor: GRID_COLOUR, zerolinecolor: GRID_COLOUR, automargin: true };
// Suits both themes. app.css sets the colour of text.
const TEMPLATE_LAYOUT = {
  paper_bgcolor: TRANSPARENT,
  plot_bgcolor: TRANSPARENT,
  font: { family: '"Source Sans", sans-serif', size: 13 },
  hoverlabel: { bgcolor: "#1c1f24", bordercolor: "#8a8d93", font: { color: "#fff" } },
  modebar: { bgcolor: TRANSPARENT, color: "#85888e", activecolor: "#35929e" },
  xaxis: { ...AXIS, showgrid: false },
  yaxis: AXIS,
};
const ZOOM_BUTTONS = [["zoomIn2d", "zoomOut2d", "zoom2d", "pan2d", "resetScale2d"]];

function createColourScale({ colorscale, cmin, cmax }) {
  const context = new OffscreenCanvas(101, 1).getContext("2d");
  context.fillStyle = context.createLinearGradient(0, 0, 101, 0);
  for (const stop of colorscale) context.fillStyle.addColorStop(...stop);
  context.fillRect(0, 0, 101, 1);
  const pixels = context.getImageData(0, 0, 101, 1).data;
  const colours = Array.from({ length: 101 }, (_, index) => `rgb(${pixels.slice(4 * index, 4 * index + 3)})`);
  return (value) => colours[Math.round((100 * (value - cmin)) / (cmax - cmin))];
}

// Thousands of SVG markers take a second, and some machines have no WebGL. So Plotly renders one marker of a
// large trace, and its path is copied to every point on a canvas. Plotly still handles hovering and the legend.
function drawLargeTraces(plot, canvas) {
  const traces = plot._fullData.filter((trace) => trace.marker?.maxdisplayed && trace.visible === true);
  const { xaxis, yaxis, width, height } = plot._fullLayout, scale = traces.length && devicePixelRatio;
  Object.assign(canvas, { width: width * scale, height: height * scale });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.scale(scale, scale);
  context.rect(xaxis._offset, yaxis._offset, xaxis._length, yaxis._length);
  context.clip();
  for (const { uid, x, y, marker } of traces) {
    const element = plot.querySelector(`.scatterlayer .trace${uid} .point`);
    if (!element) continue; // no point is in view
    const path = new Path2D(element.getAttribute("d")), { fill, stroke } = element.style;
    const getColour = marker.colorscale && createColourScale(marker);
    Object.assign(context, { globalAlpha: marker.opacity, fillStyle: fill, strokeStyle: stroke, lineWidth: marker.line.width });
    for (let index = 0; index < x.length; index++) {
      const left = xaxis._offset + xaxis.l2p(x[index]), top = yaxis._offset + yaxis.l2p(y[index]);
      context.setTransform(scale, 0, 0, scale, left * scale, top * scale);
      if (getColour) context.fillStyle = getColour(marker.color[index]);
      fill === "none" ? context.stroke(path) : context.fill(path);
    }
  }
}

function createLayout(figure, width, height) {
  const layout = { ...figure.layout, width, height, template: { layout: TEMPLATE_LAYOUT } };
  if (layout.yaxis?.scaleanchor) {
    // A map has a fixed aspect ratio. When it is narrow, the legend goes below it, clear of the zoom buttons.
    layout.height = Math.min(height, Math.round(0.56 * width) + 70);
    if (width < NARROW_WIDTH) {
      layout.legend = { ...layout.legend, y: 0, yanchor: "top" };
      layout.height += LEGEND_HEIGHT;
    }
  }
  // Touch scrolls the page until one of the chart's own buttons is pressed.
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  return layout;
}

// Synchronous up to `Plotly.react`, so that it takes effect within a `beforeprint` event.
async function drawFigure(frame, width) {
  const { data } = frame.props, [canvas, plot] = frame.children;
  const figure = JSON.parse(data.figure), isNew = !frame.renderedFigure, layout = createLayout(figure, width, data.height);
  for (const trace of figure.data) if (trace.meta?.markerCount > MAX_SVG_MARKERS) trace.marker.maxdisplayed = 1;
  frame.renderedFigure = data.figure;
  frame.style.height = `${layout.height}px`;
  const config = { displayModeBar: "uirevision" in layout, modeBarButtons: ZOOM_BUTTONS, displaylogo: false, showTips: false };
  // Plotly widens a map's ranges to fit the frame, and keeps a zoom only if it is given those same ranges again.
  const revision = `${layout.uirevision} ${width}`, axes = layout.uirevision ? ["xaxis", "yaxis"] : [];
  const isSameRevision = frame.initialView?.revision === revision;
  if (isSameRevision) axes.forEach((axis, index) => (layout[axis].range = [...frame.initialView.ranges[index]]));
  if (axes.length) layout.uirevision = revision;
  await Plotly.react(plot, figure.data, layout, config);
  if (!isSameRevision) frame.initialView = { revision, ranges: axes.map((axis) => [...plot.layout[axis].range]) };
  if (isNew) {
    for (const type of ["plotly_afterplot", "plotly_relayouting"]) plot.on(type, () => drawLargeTraces(plot, canvas));
    plot.on("plotly_click", ({ points }) => {
      if (!data.clickable) return;
      frame.props.setTriggerValue("clicked", { x: points[0].x });
      dispatchEvent(new Event("lens-chart-click"));
    });
    drawLargeTraces(plot, canvas);
  }
}

async function updateChart(frame) {
  const { data } = frame.props, width = frame.clientWidth;
  const isOutdated = frame.renderedFigure !== data.figure || frame.lastChild.layout?.width !== width;
  const needsDraw = frame.isNearViewport && width > 0 && isOutdated;
  frame.ariaBusy = needsDraw || frame.isNearViewport === undefined;
  if (!needsDraw) return;
  await import(location.origin + data.library);
  if (frame.props.data !== data || !frame.isConnected || frame.isPrinting) return;
  await drawFigure(frame, width);
  frame.ariaBusy = "false";
}

// Returns a function that removes the observers and listeners.
function observeFrame(frame) {
  // A chart far down the page is rendered when it is scrolled near.
  const handleIntersection = (entries) => ((frame.isNearViewport = entries.at(-1).isIntersecting), updateChart(frame));
  const observers = [new IntersectionObserver(handleIntersection, { scrollMargin: "200px" }), new ResizeObserver(() => updateChart(frame))];
  observers.forEach((observer) => observer.observe(frame));
  const listeners = new AbortController();
  addEventListener("beforeprint", () => ((frame.isPrinting = true), window.Plotly && drawFigure(frame, PRINT_WIDTH)), { signal: listeners.signal });
  addEventListener("afterprint", () => ((frame.isPrinting = false), updateChart(frame)), { signal: listeners.signal });
  return () => (observers.forEach((observer) => observer.disconnect()), listeners.abort());
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!parentElement.querySelector(".lens-plot")) parentElement.insertAdjacentHTML("beforeend", FRAME_HTML);
  const frame = parentElement.querySelector(".lens-plot");
  Object.assign(frame, { props: { data, setTriggerValue }, ariaLabel: data.alt });
  if (!frame.stopObserving) {
    frame.style.height = `${data.height}px`;
    frame.stopObserving = observeFrame(frame);
  }
  updateChart(frame);
  return () => {
    if (frame.isConnected) return; // Streamlit also runs this cleanup when a later render has replaced this one
    frame.stopObserving();
    window.Plotly?.purge(frame.lastChild);
  };
}
