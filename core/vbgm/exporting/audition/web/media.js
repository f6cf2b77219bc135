// Getting a file into a media element, from disk or from a web server.

/** @param {string} text */
function complain(text) {
  byId("problem").hidden = false;
  byId("problem").textContent = text;
}

/**
 * @template {HTMLMediaElement} Media
 * @param {Media} element
 * @param {string} source
 */
function load(element, source) {
  element.addEventListener("error", () =>
    complain(
      `Cannot play ${source}. Keep this page and its files together, or run vbgm audition again.`,
    ),
  );
  if (location.protocol === "file:") element.src = source;
  else seekable(source).then((url) => (element.src = url));
  return element;
}

let downloads = 0;

/**
 * A browser can seek in a file only if its server sends parts of files, which `python -m
 * http.server` does not. Such a server answers with the whole file, so that is kept and played.
 *
 * @param {string} source
 */
async function seekable(source) {
  byId("loading").hidden = !++downloads;
  try {
    const response = await fetch(source, { headers: { Range: "bytes=0-0" } });
    return response.status === 200 ? URL.createObjectURL(await response.blob()) : source;
  } catch {
    // The element tries for itself, and reports what goes wrong.
    return source;
  } finally {
    byId("loading").hidden = !--downloads;
  }
}
