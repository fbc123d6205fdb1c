// Redraws a report's charts at the printed width. They are drawn at the window's width, and no resize event
// fires before printing.
(() => {
  const PRINT_WIDTH = "940px"; // as in document.css

  function resizeCharts(bodyWidth) {
    Object.assign(document.body.style, bodyWidth ? { width: bodyWidth, padding: 0 } : { width: "", padding: "" });
    for (const plot of document.querySelectorAll(".js-plotly-plot")) {
      Plotly.relayout(plot, { width: bodyWidth ? plot.parentElement.clientWidth : null });
    }
    for (const graph of document.querySelectorAll(".lens-graph")) graph.dispatchEvent(new Event("lens-resize"));
  }

  addEventListener("beforeprint", () => resizeCharts(PRINT_WIDTH));
  addEventListener("afterprint", () => resizeCharts(null));
})();
