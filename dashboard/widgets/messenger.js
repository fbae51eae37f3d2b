// Runs after every run of the app. It speaks up only when the server has something wrong, since that costs a run.
const NARROW = 640;

const page = (window.descentLabMessenger ??= { queue: Promise.resolve() });

function reportWidth() {
  const pixels = document.querySelector("[data-testid=stMain]")?.clientWidth;
  const width = pixels < NARROW ? "narrow" : "wide";
  if (pixels && width !== page.width) page.tell("width", (page.width = width));
}

// The server hears of a file only once it has arrived, and must know which settings were changed meanwhile.
function watchUploads() {
  let box = null;
  for (const kind of ["change", "drop"]) {
    const note = (event) => (box = event.target.closest?.(".st-key-source [data-testid=stFileUploader]") ?? box);
    document.addEventListener(kind, note, true);
  }
  for (const kind of ["pointerdown", "keydown", "focusin"]) {
    const report = (event) => {
      if (box?.contains(event.target)) return;
      if (box?.isConnected) page.tell("uploading", true);
      box = null;
    };
    document.addEventListener(kind, report, true);
  }
}

async function keep(data) {
  if (page.session !== data.session && !data.heard) {
    if (data.forget) await forgetAll();
    const record = await loadRecord(data.days).catch(() => null);
    // Nothing is saved until the server has the earlier work, which would be overwritten.
    if (record || data.awaited) return page.tell("kept", { record });
  }
  page.session = data.session;
  const missing = await saveRecord(data.record, data.contents, data.days);
  if (missing.length) page.tell("missing", missing);
}

export default function ({ data, setTriggerValue }) {
  if (!page.tell) watchUploads();
  Object.assign(page, { tell: setTriggerValue, width: data.width });
  const reportRefusal = () => data.record && !data.refused && page.tell("refused", true);
  page.queue = page.queue.then(() => keep(data)).catch(reportRefusal);

  let resizing;
  const sizes = new ResizeObserver(() => {
    clearTimeout(resizing);
    resizing = setTimeout(reportWidth, 200);
  });
  page.sizes?.disconnect();
  (page.sizes = sizes).observe(document.querySelector("[data-testid=stMain]"));
  reportWidth();
}
