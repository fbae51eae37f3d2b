// Plotly takes a finger for a drag, which stops the page from scrolling, and a tap for a click on the point that was
// last hovered over. Kept from Plotly, a swipe scrolls and a tap becomes a mouse's move and click.
if (!window.descentLabTouch) {
  window.descentLabTouch = true;
  const leaveToBrowser = (event) => {
    const chart = event.target.closest?.(".draglayer")?.closest(".js-plotly-plot");
    if (chart && chart._fullLayout.dragmode !== "select") event.stopPropagation();
  };
  document.addEventListener("touchstart", leaveToBrowser, { capture: true, passive: true });
}
