// Downloads this page as a standalone file: the whole report with its review, or a student's copy.

function downloadReport(payload, fileName) {
  const head = document.head.cloneNode(true);
  // Allow only the viewer script, without the upload page's script and network access.
  const policy = head.querySelector("[http-equiv]");
  policy.content = policy.content.replace(/(script-src \S+').*/, "$1");
  const payloadScript = h(
    "script",
    { type: "application/json", id: "data" },
    JSON.stringify(payload).replaceAll("<", "\\u003c"),
  );
  const body = [h("div", { id: "report" }), payloadScript, document.getElementById("viewer")].map(
    (element) => element.outerHTML,
  );
  const html = ['<!doctype html>\n<html lang="en">', head.outerHTML, "<body>", ...body, "</body></html>\n"];
  const href = URL.createObjectURL(new Blob(html, { type: "text/html" }));
  h("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
