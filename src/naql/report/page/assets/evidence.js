// The parts that let a report stand alone: the caution, the date, the signature, hashes and notes.

const CAUTION =
  "Similarity is not guilt. Coverage is the share of a text that is also found in another. " +
  "It does not say who wrote first, or why the text is shared: read the passages.";

const renderCaution = () => h("p.caution", null, CAUTION);

function renderProvenance(report) {
  const { createdAt, signature, filterDescription = report.describeFilter() } = report.payload;
  return h(
    "footer",
    null,
    h("p", null, "Checked on ", h("time", { datetime: createdAt }, createdAt.replace(/T(.....)/, " at $1 UTC"))),
    h("p", null, "Signature: ", h("bdi", null, signature)),
    filterDescription && h("p", null, `Matches hidden by the reviewer's filter: ${filterDescription}`),
  );
}

// Lists the SHA-256 of each of `textIds`.
function renderHashes(report, textIds) {
  const renderRow = (textId) => {
    const { path, sha256, isFileHash } = report.payload.texts[textId];
    const suffix = !isFileHash && h("span.muted", null, " (of its text in UTF-8)");
    return h("li", null, renderFileName(path), h("span", null, h("code", null, sha256), suffix));
  };
  const renderRows = () => textIds.map(renderRow);
  return renderCollapsedList({ id: "hashes", class: "hashes" }, "SHA-256 of each file", renderRows);
}

// Renders the reviewer's note on `match`, or on the document if `match` is null. A student's copy is read-only.
function renderNote(result, match) {
  const note = match ? result.matchNotes[match.index] : result.note;
  const label = match ? "Note on this match" : "Note on this document";
  if (result.report.payload.isStudentCopy) {
    return note && h("div.note", null, h("b", null, "Reviewer's note"), h("p", { dir: "auto" }, note));
  }
  const textarea = h("textarea", {
    id: match ? "match-note" : "document-note",
    dir: "auto",
    rows: 1,
    placeholder: "The student sees this in an export or a printout",
    oninput: () => result.setNote(match, textarea.value),
  });
  textarea.value = note ?? "";
  return h("label.note-field", null, label, textarea);
}
