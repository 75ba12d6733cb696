// Sends a check to the server, and turns each kind of failure into a plain message.

const UNREACHABLE_MESSAGE =
  "The server could not be reached, or it stopped. Press Check again when it is running.";
const MESSAGES_BY_STATUS = {
  401: "The token is missing or wrong. Press Check again, and enter the token as the password; your files are kept.",
  429: "The server is busy with other checks. Press Check again in a moment.",
};
const PROXY_ADVICE_BY_STATUS = {
  200: "It may be a sign-in page. Reload this page; your files are kept.",
  413: "The upload is too large for it. Send fewer files at once.",
  504: "It stopped waiting for naql. Press Check again, or send fewer files at once.",
};

const isServerResponse = (request) => /json/.test(request.getResponseHeader("content-type"));
// A detail may start with a file's name, whose case must not change.
const formatDetail = (detail) => `The check failed: ${detail}.`;

function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function describeFailure(request) {
  const { status, responseText } = request;
  if (MESSAGES_BY_STATUS[status]) return MESSAGES_BY_STATUS[status];
  const detail = parseJson(responseText)?.detail;
  if (typeof detail === "string") return formatDetail(detail);
  if (status === 200 && isServerResponse(request)) return UNREACHABLE_MESSAGE;
  if (status === 500) return "The server had an internal error. Press Check again, or tell whoever runs it.";
  const advice =
    PROXY_ADVICE_BY_STATUS[status] ?? "Press Check again in a moment, or tell whoever runs the server.";
  return `A proxy answered instead of naql (HTTP ${status}). ${advice}`;
}

// Posts the FormData `body`, and returns the report's payload. `signal` aborts the request.
// This uses XMLHttpRequest because fetch does not report the progress of an upload.
function requestReport(body, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    let lineStart = 0;

    // The response is newline-delimited JSON: progress, then the report or an error.
    function readNewLines() {
      if (request.status !== 200 || !isServerResponse(request)) return;
      const text = request.responseText;
      for (let lineEnd; (lineEnd = text.indexOf("\n", lineStart)) >= 0; lineStart = lineEnd + 1) {
        const message = parseJson(text.slice(lineStart, lineEnd));
        if (message?.report) resolve(message.report);
        else if (message?.detail) reject(new Error(formatDetail(message.detail)));
        else if (message?.activity) onProgress(message);
      }
    }

    request.upload.onprogress = ({ loaded, total }) =>
      onProgress({ activity: "Sending", done: loaded, total });
    request.upload.onload = () => lineStart || onProgress({ activity: "Waiting for the server" });
    request.onprogress = readNewLines;
    request.onload = () => {
      readNewLines();
      reject(new Error(describeFailure(request))); // No effect if a line has settled the promise.
    };
    request.onerror = request.onabort = () => reject(new Error(UNREACHABLE_MESSAGE));
    signal.addEventListener("abort", () => request.abort());
    // The page's own URL may contain credentials, which a request URL must not.
    request.open("POST", new URL("report", location.origin + location.pathname));
    onProgress({ activity: "Sending" });
    request.send(body);
  });
}
