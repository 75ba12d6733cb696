// Connects the form to the drop zones, the browser's storage, the server and the saved reports.

const form = document.querySelector("form");
const errorAlert = form.querySelector("[role=alert]");
const submitButton = form.querySelector(".primary");
const progressPanel = document.getElementById("progress");
const [progressBar, activityLabel, cancelButton] = progressPanel.children;
const fields = [...form.querySelectorAll("textarea, select, input:not([type=file])")];
const getValue = (field) => (field.type === "checkbox" ? field.checked : field.value);
const defaultValues = new Map(fields.map((field) => [field, getValue(field)]));
const limits = {
  maxBytes: Number(form.dataset.maxBytes),
  maxFileCount: Number(form.dataset.maxFileCount),
  ignoredName: new RegExp(`^(?:${form.dataset.ignoredName})$`, "i"),
};
const MAX_NAMES_IN_MESSAGE = 5;

const storage = new BrowserStorage(() => (document.getElementById("storage-warning").hidden = false));
const savedReports = new SavedReports(storage, showError);
const dropZones = Array.from(
  form.querySelectorAll("[data-role]"),
  (section) => new DropZone(section, storage, limits, () => (errorAlert.hidden = true)),
);
const findDropZone = (target) => dropZones.find((zone) => zone.section.contains(target)) ?? dropZones[0];
const getField = (id) => document.getElementById(id);

function showError(content) {
  setChildren(errorAlert, content);
  errorAlert.hidden = false;
  errorAlert.scrollIntoView({ block: "nearest" });
}

function showProgress({ activity, done, total }) {
  activityLabel.textContent = `${activity}…`;
  if (total > 1) progressBar.value = done / total;
  else progressBar.removeAttribute("value");
}

// Runs `task` after all earlier ones, with Check disabled, so that no check sees a part of the files.
const enqueueTask = (() => {
  let lastTask = Promise.resolve();
  let pendingCount = 0;
  const setPendingCount = (count) => {
    pendingCount = count;
    submitButton.disabled = getField("clear").disabled = count > 0;
    progressPanel.hidden = !count;
  };
  return (activity, task) => {
    setPendingCount(pendingCount + 1);
    lastTask = lastTask.then(async () => {
      const controller = new AbortController();
      cancelButton.onclick = () => controller.abort();
      showProgress({ activity });
      try {
        await task(controller.signal);
      } catch (error) {
        if (!controller.signal.aborted) showError(error.content ?? error.message);
      }
      setPendingCount(pendingCount - 1);
    });
  };
})();

function saveFields() {
  const isChanged = (field) => getValue(field) !== defaultValues.get(field);
  // Only changes are stored, so that a default follows the server's.
  const values = Object.fromEntries(fields.filter(isChanged).map((field) => [field.id, getValue(field)]));
  storage.update((stores) => stores.form.put(values, "fields"));
  updatePatternField();
}

function updatePatternField() {
  getField("author-pattern").closest("label").hidden = getField("group-by").value !== "pattern";
}

async function restoreState() {
  const [values, uploads] = await Promise.all([
    storage.getValue("form", "fields"),
    storage.listValues("uploads"),
  ]);
  for (const field of fields.filter(({ id }) => id in (values ?? {}))) {
    field[field.type === "checkbox" ? "checked" : "value"] = values[field.id];
  }
  updatePatternField();
  for (const zone of dropZones) zone.restoreUploads(uploads);
  await savedReports.renderRoute();
}

async function clearState() {
  if (savedReports.hasReports() && !confirm("Delete the reports too, with their dismissals and notes?"))
    return;
  form.reset();
  updatePatternField();
  for (const zone of dropZones) zone.restoreUploads([]);
  await storage.update((stores) => [stores.uploads.clear(), stores.form.clear()]);
  await savedReports.deleteReports();
}

function validateLimits() {
  const parts = dropZones.flatMap((zone) => zone.listParts());
  if (parts.length > limits.maxFileCount) {
    throw new Error(
      `There are ${formatCount(parts.length, "file")}, and the limit is ${limits.maxFileCount.toLocaleString("en")}. ` +
        "Remove them, and add them as one ZIP.",
    );
  }
  if (parts.reduce((sum, { size }) => sum + size, 0) > limits.maxBytes) {
    throw new Error(
      `The files are over the limit of ${limits.maxBytes / 1e6} MB. Remove some, or add them as one ZIP.`,
    );
  }
}

// Throws an error whose `content` names the files with a problem, and has a button that removes them.
function validateUploads() {
  const listFailures = (zone) => zone.uploads.filter(({ problem }) => problem);
  const failures = dropZones.flatMap(listFailures);
  if (!failures.length) return;
  const sentences = failures
    .slice(0, MAX_NAMES_IN_MESSAGE)
    .map(({ name, problem }) => [renderPath(name), ` ${problem}. `]);
  const omittedCount = failures.length - sentences.length;
  if (omittedCount) sentences.push(`${formatCount(omittedCount, "other file")} cannot be sent either. `);
  const pronoun = failures.length > 1 ? "them" : "it";
  const removeButton = createButton(`Remove ${pronoun}`, () => {
    for (const zone of dropZones) zone.removeUploads(listFailures(zone));
    submitButton.focus();
  });
  const content = [sentences, `Add ${pronoun} again, or go on without ${pronoun}.`, removeButton];
  throw Object.assign(new Error(), { content });
}

function validateRoles() {
  const [suspects, sources] = dropZones.map((zone) => zone.listParts());
  if (!suspects.length) throw new Error("Add a file or paste a text to check.");
  const isSingleDocument = suspects.length === 1 && !/\.zip$/i.test(suspects[0].name);
  if (isSingleDocument && !sources.length && !getField("use-index")?.checked) {
    throw new Error("Add a source, or a second document, to compare it with.");
  }
}

// Returns the request body. An option at its default is left out, as on the command line.
function buildFormData() {
  const body = new FormData(form);
  if (!body.has("kinds")) throw new Error("Select at least one kind of match.");
  if (!form.querySelector("[name=kinds]:not(:checked)")) body.delete("kinds");
  if (body.get("group_by") === "pattern") {
    if (!getField("author-pattern").value)
      throw new Error("Enter the pattern that finds the author in a file's name.");
    body.set("group_by", getField("author-pattern").value);
  }
  for (const [name, value] of [...body]) if (!value) body.delete(name);
  if (getField("use-index")) body.set("use_index", getField("use-index").checked);
  for (const line of getField("exclude-sources").value.split("\n")) {
    if (line.trim()) body.append("exclude_sources", line.trim());
  }
  for (const zone of dropZones)
    for (const { blob, name } of zone.listParts()) body.append(zone.role, blob, name);
  return body;
}

async function runCheck(signal) {
  errorAlert.hidden = true;
  validateLimits();
  for (const zone of dropZones) await zone.verifyUploads();
  validateUploads();
  validateRoles();
  await savedReports.addReport(await requestReport(buildFormData(), showProgress, signal));
}

function addFiles(zone, listFiles) {
  enqueueTask("Listing the files", async (signal) => {
    const files = await listFiles((fileCount) => {
      signal.throwIfAborted();
      showProgress({ activity: `Listing the files: ${fileCount.toLocaleString("en")}` });
    });
    await zone.addFiles(files);
    validateLimits();
    validateUploads();
  });
}

function highlightDropZone(activeZone) {
  for (const zone of dropZones) zone.section.classList.toggle("drag-over", zone === activeZone);
}

for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const zone = findDropZone(event.target);
    highlightDropZone(type === "dragover" && zone);
    if (type !== "drop" || !form.checkVisibility()) return;
    // The items are accessible only during the event.
    const items = Array.from(event.dataTransfer.items, (item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    addFiles(zone, (onProgress) => zone.listDroppedFiles(items, onProgress));
  });
}
addEventListener("dragleave", () => highlightDropZone(null));

for (const input of form.querySelectorAll("[type=file]")) {
  input.addEventListener("change", () => {
    const files = Array.from(input.files, (file) => ({ file, name: file.name }));
    input.value = "";
    addFiles(findDropZone(input), () => files);
  });
}
for (const field of fields) field.addEventListener("input", saveFields);
getField("clear").addEventListener("click", clearState);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!submitButton.disabled) enqueueTask("Reading the files", runCheck);
});
enqueueTask("Loading", restoreState);
