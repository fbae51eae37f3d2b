// Plotly draws its buttons and sliders as bare SVG groups. This lets a keyboard reach and work them.
if (!window.descentLabKeys) {
  window.descentLabKeys = true;
  const roles = { ".updatemenu-button": "button", ".slider-group": "slider" };

  const reach = () => {
    for (const [selector, role] of Object.entries(roles)) {
      for (const control of document.querySelectorAll(`.js-plotly-plot ${selector}`)) {
        control.setAttribute("tabindex", "0");
        control.setAttribute("role", role);
      }
    }
  };

  const slide = (event) => {
    const chart = event.target.closest(".js-plotly-plot");
    const { active, steps, currentvalue } = chart._fullLayout.sliders[0];
    const [back, on] = [active - 1, active + 1];
    const places = { ArrowLeft: back, ArrowDown: back, ArrowRight: on, ArrowUp: on, Home: 0, End: steps.length - 1 };
    if (event.key in places) event.preventDefault();
    const step = steps[places[event.key]];
    if (step) {
      event.target.setAttribute("aria-valuetext", currentvalue.prefix + step.label);
      window.Plotly.animate(chart, ...step.args).catch(() => {}); // the next key cuts it short
    }
  };

  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") reach();
    if (event.target.matches(".slider-group")) slide(event);
    if (["Enter", " "].includes(event.key) && event.target.matches(".updatemenu-button")) {
      event.preventDefault();
      event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    }
  });
}
