// A control is drawn anew when something else sets its value. This hands the keyboard's focus on to the new one.
if (!window.descentLabFocus) {
  window.descentLabFocus = true;
  let focused = null;
  document.addEventListener("focusin", (event) => (focused = event.target));
  document.addEventListener("click", () => (focused = document.activeElement));

  new MutationObserver(() => {
    const label = focused && !focused.isConnected && focused.getAttribute("aria-label");
    if (label && document.activeElement === document.body) {
      document.querySelector(`input[aria-label="${CSS.escape(label)}"]`)?.focus({ preventScroll: true });
    }
  }).observe(document.body, { childList: true, subtree: true });
}
