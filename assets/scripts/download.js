// Saves a file that the server has just generated. Streamlit's own button must know the file's name before the
// click, and an edited draft's format is known only after the export.

export default function ({ data: { id, name, base64 } }) {
  if (window.lensLastDownloadId === id) return; // Streamlit may call this again for one click
  window.lensLastDownloadId = id;
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
