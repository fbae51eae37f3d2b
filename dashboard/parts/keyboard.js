// Plotly draws Play, Pause and Step as bare SVG groups. This lets a keyboard reach and press them.
if (!window.descentLabKeys) {
  window.descentLabKeys = true;
  const reach = () => {
    for (const button of document.querySelectorAll(".updatemenu-button:not([tabindex])")) {
      button.setAttribute("tabindex", "0");
      button.setAttribute("role", "button");
    }
  };
  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") reach();
    if (["Enter", " "].includes(event.key) && event.target.matches(".updatemenu-button")) {
      event.preventDefault();
      event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    }
  });
}
