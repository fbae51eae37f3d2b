if (!window.descentLabCharts) {
  window.descentLabCharts = true;

  // Plotly takes a finger for a drag, which stops the page from scrolling, and a tap for a click on the point that was
  // last hovered over. Kept from Plotly, a swipe scrolls and a tap becomes a mouse's move and click.
  const leaveToBrowser = (event) => {
    const chart = event.target.closest?.(".draglayer")?.closest(".js-plotly-plot");
    if (chart && chart._fullLayout.dragmode !== "select") event.stopPropagation();
  };
  document.addEventListener("touchstart", leaveToBrowser, { capture: true, passive: true });

  // Streamlit draws each new figure twice: unseen, before it has measured the width, and again after.
  // The unseen one is drawn empty, which halves the cost.
  const emptyWhileUnseen = (draw) => async (chart, figure, ...more) => {
    if (!figure.layout || figure.layout.width) return draw(chart, figure, ...more);
    await draw(chart, { layout: { xaxis: { visible: false }, yaxis: { visible: false } }, config: figure.config });
    return Object.assign(chart, { data: figure.data, layout: figure.layout });
  };
  const waiting = setInterval(() => {
    if (!window.Plotly) return;
    clearInterval(waiting);
    Plotly.react = emptyWhileUnseen(Plotly.react);
  }, 200);
}
