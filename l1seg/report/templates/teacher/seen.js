// Pages that are opened as files can write nowhere, so the browser remembers what has been seen.
function stored(area, key, value) {
  try {
    return value === undefined ? window[area].getItem(key) : window[area].setItem(key, value);
  } catch {
    return null; // storage is switched off or full, and the page works without it
  }
}

const markSeen = (ids) => ids.split(" ").forEach((id) => stored("localStorage", `l1seg ${id}`, "1"));
const isSeen = (ids) => ids.split(" ").every((id) => stored("localStorage", `l1seg ${id}`));

const opened = document.querySelector("[data-opened]");
if (opened) markSeen(opened.dataset.opened);
