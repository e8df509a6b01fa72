// Unpack the page's modules and data, and start it. page.py puts this script alone in the page as it
// is; the others are compressed, to leave a report its room.

async function unpack(element) {
  const bytes = Uint8Array.from(atob(element.textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  element.textContent = await new Response(stream).text();
}

Promise.all([...document.querySelectorAll("[type='application/gzip']")].map(unpack)).then(() => {
  const { textContent } = document.getElementById("modules");
  const map = Object.assign(document.createElement("script"), { type: "importmap", textContent });
  document.head.append(map);
  return import("explorer/main.js");
});
