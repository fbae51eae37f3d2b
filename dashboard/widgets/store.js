// The visitor's work in their own browser: a record for each tab, and the large parts that records name.
const MOST_RECORDS = 5;
const DAY = 24 * 60 * 60 * 1000;

const answer = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function withStores(task) {
  const opening = indexedDB.open("descentlab", 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("records", { keyPath: "tab" });
    opening.result.createObjectStore("parts");
  };
  const database = await answer(opening);
  const transaction = database.transaction(["records", "parts"], "readwrite");
  database.close(); // once the transaction is over
  const written = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const stores = [transaction.objectStore("records"), transaction.objectStore("parts")];
  return (await Promise.all([task(...stores), written]))[0];
}

// It outlasts a reload, so two tabs with two tables each get their own back.
const thisTab = () => (sessionStorage.descentLabTab ??= crypto.getRandomValues(new Uint32Array(2)).join("-"));

// Drops old records and the parts that no record names. Gives the rest, the latest first.
async function tidy(records, parts, days) {
  const all = (await answer(records.getAll())).sort((one, other) => other.saved - one.saved);
  const kept = all.filter((record) => Date.now() - record.saved < days * DAY).slice(0, MOST_RECORDS);
  for (const record of all) if (!kept.includes(record)) records.delete(record.tab);
  const named = new Set(kept.flatMap((record) => record.parts));
  for (const key of await answer(parts.getAllKeys())) if (!named.has(key)) parts.delete(key);
  return kept;
}

const loadRecord = (days) =>
  withStores(async (records, parts) => {
    const kept = await tidy(records, parts, days);
    const record = kept.find((each) => each.tab === thisTab()) ?? kept[0];
    if (!record) return null;
    const contents = {};
    for (const key of record.parts) contents[key] = await answer(parts.get(key));
    return { document: record.document, contents };
  });

// Gives the keys of the parts that it lacks. Until they come, the last whole record stays.
const saveRecord = (record, contents, days) =>
  withStores(async (records, parts) => {
    for (const [key, content] of Object.entries(contents)) parts.put(content, key);
    const held = await answer(parts.getAllKeys());
    const missing = record?.parts.filter((key) => !held.includes(key)) ?? [];
    if (missing.length) return missing;
    if (record) records.put({ ...record, tab: thisTab(), saved: Date.now() });
    else records.delete(thisTab());
    await tidy(records, parts, days);
    return [];
  });

const forgetAll = () => withStores((...stores) => stores.forEach((store) => store.clear()));
