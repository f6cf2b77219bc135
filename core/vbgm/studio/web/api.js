// Requests to the studio's own server.

/** The server is there, and has said no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} body
   */
  constructor(status, body) {
    super(body.startsWith("{") ? JSON.parse(body).error : body);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [init]
 */
export async function request(path, init) {
  const response = await fetch(`/api/${path}`, init);
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
export async function get(path, signal) {
  return (await request(path, { signal })).json();
}

/**
 * @param {string} path
 * @param {object} [content]
 * @param {string} [method]
 */
export async function send(path, content = {}, method = "POST") {
  return (await request(path, { method, body: JSON.stringify(content) })).json();
}

/**
 * Copy one file of a drop. Only this older kind of request tells how far an upload has got.
 *
 * @param {string} drop
 * @param {string} name With any folders that it was dropped in.
 * @param {Blob} file
 * @param {(bytes: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function upload(drop, name, file, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const transfer = new XMLHttpRequest();
    transfer.open("PUT", `/api/drops/${drop}/${name.split("/").map(encodeURIComponent).join("/")}`);
    transfer.upload.onprogress = (event) => onProgress(event.loaded);
    transfer.onload = () =>
      transfer.status === 200
        ? resolve()
        : reject(new Refusal(transfer.status, transfer.responseText));
    transfer.onerror = () => reject(new Error(`${name} could not be read, or there is no room`));
    transfer.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => transfer.abort());
    transfer.send(file);
  });
}
