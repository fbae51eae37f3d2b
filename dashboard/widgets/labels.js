// Streamlit gives screen readers a label's Markdown source, with the escapes that keep users' names literal.
if (!window.descentLabLabels) {
  window.descentLabLabels = true;
  const mended = new WeakMap();

  const mend = () => {
    for (const element of document.querySelectorAll('[aria-label*="\\\\"], [aria-label*="\u2060"]')) {
      const label = element.getAttribute("aria-label");
      if (mended.get(element) !== label) {
        mended.set(element, label.replaceAll("\u2060", "").replace(/\\([!-/:-@[-`{-~])/g, "$1"));
        element.setAttribute("aria-label", mended.get(element));
      }
    }
  };

  const changes = { childList: true, subtree: true, attributeFilter: ["aria-label"] };
  new MutationObserver(mend).observe(document.body, changes);
  mend();
}
