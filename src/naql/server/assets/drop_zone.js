// The files and the pasted text of one role: suspects, sources or template.
//
// An upload is `{key, role, name, size, lastModified, copy, file, problem}`. `copy` is a Blob with the
// contents at the time of choosing, since the browser's `file` handle does not survive a reload.

const BYTE_ORDER_MARK = "\ufeff"; // Lets the server skip encoding detection.
const CHANGED = "changed or moved after it was picked";
const UNREADABLE = "could not be read";

// Yields `{file, name}` for each file under the FileSystemEntry `entry`; `file` is null if it cannot be opened.
async function* walkEntry(entry, ignoredName) {
  if (entry.isFile) {
    const file = await new Promise((resolve) => entry.file(resolve, () => resolve(null)));
    yield { file, name: entry.fullPath.slice(1) };
    return;
  }
  const reader = entry.createReader();
  const readBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  // readEntries lists a directory in batches, and signals the end with an empty one.
  for (let batch; (batch = await readBatch()).length;) {
    for (const child of batch) if (!ignoredName.test(child.name)) yield* walkEntry(child, ignoredName);
  }
}

// Returns false if either Blob cannot be read, as when the file behind it has changed.
async function haveEqualBytes(firstBlob, secondBlob) {
  try {
    const [first, second] = await Promise.all([firstBlob.bytes(), secondBlob.bytes()]);
    if (first.length !== second.length) return false;
    for (let index = 0; index < first.length; index++) if (first[index] !== second[index]) return false;
    return true;
  } catch {
    return false;
  }
}

class DropZone {
  uploads = [];
  #storage;
  #limits;
  #onChange;

  // `limits` has `maxBytes`, `maxFileCount` and the RegExp `ignoredName`.
  constructor(section, storage, limits, onChange) {
    this.section = section;
    this.role = section.dataset.role;
    this.#storage = storage;
    this.#limits = limits;
    this.#onChange = onChange;
  }

  restoreUploads(records) {
    this.uploads = records
      .filter(({ role }) => role === this.role)
      .map((record) => ({ ...record, problem: record.copy ? null : "was not kept by the browser" }));
    this.#render();
  }

  // Returns `{file, name}` for `droppedItems`, each `[entry, file]`. Throws if a directory cannot be listed.
  async listDroppedFiles(droppedItems, onProgress) {
    const files = [];
    for (const [entry, file] of droppedItems) {
      if (entry?.isDirectory) {
        try {
          for await (const child of walkEntry(entry, this.#limits.ignoredName)) onProgress(files.push(child));
        } catch {
          throw new Error(
            `The folder ${entry.name} could not be listed, so nothing was added. Drop it again, or as a ZIP.`,
          );
        }
      } else if (file) files.push({ file, name: file.name });
    }
    return files;
  }

  async addFiles(files) {
    if (!files.length) throw new Error("There were no files to add.");
    const uploadsByName = Map.groupBy(this.uploads, ({ name }) => name);
    const byteCount = files.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);
    // Files that cannot be sent are listed, but not copied into memory.
    const canCopy = files.length <= this.#limits.maxFileCount && byteCount <= this.#limits.maxBytes;
    const added = [];
    const replaced = [];
    for (const { file, name } of files.toSorted((a, b) => (a.name > b.name) - (a.name < b.name))) {
      const { size = 0, lastModified } = file ?? {};
      const upload = { key: createKey(), role: this.role, name, size, lastModified, file };
      if (canCopy)
        upload.copy = await file?.arrayBuffer().then(
          (buffer) => new Blob([buffer]),
          () => null,
        );
      upload.problem = !file || (canCopy && !upload.copy) ? UNREADABLE : null;
      for (const earlier of uploadsByName.get(name) ?? []) {
        if (await this.#isSameFile(earlier, upload)) replaced.push(earlier);
      }
      added.push(upload);
    }
    await this.#changeUploads(added, replaced);
  }

  // Two students' files may have one name, so a name alone does not identify a file.
  async #isSameFile(earlier, upload) {
    if (earlier.problem || !earlier.copy) return true;
    if (earlier.lastModified === upload.lastModified) return haveEqualBytes(earlier.copy, upload.copy);
    return Boolean(earlier.file) && !(await haveEqualBytes(earlier.copy, earlier.file));
  }

  removeUploads(uploads) {
    return this.#changeUploads([], uploads);
  }

  async #changeUploads(added, removed) {
    const removedSet = new Set(removed);
    this.uploads = [...this.uploads.filter((upload) => !removedSet.has(upload)), ...added];
    this.#render();
    await this.#storage.update(({ uploads }) => {
      for (const { key } of removed) uploads.delete(key);
      for (const { file, problem, ...record } of added) uploads.put(record, record.key);
    });
  }

  // Sets `problem` on each upload whose file no longer equals its copy.
  async verifyUploads() {
    for (const upload of this.uploads.filter(({ file }) => file)) {
      upload.problem = (await haveEqualBytes(upload.file, upload.copy ?? upload.file)) ? null : CHANGED;
    }
    this.#render();
  }

  // Returns `{blob, name, size}` for the files, followed by the pasted text if there is any.
  listParts() {
    const text = this.section.querySelector("textarea").value;
    const parts = this.uploads.map(({ copy, file, name, size }) => ({ blob: copy ?? file, name, size }));
    const blob = new Blob([BYTE_ORDER_MARK, text]);
    return text.trim() ? [...parts, { blob, name: this.section.dataset.name, size: blob.size }] : parts;
  }

  #render() {
    const removeAndRefocus = (uploads) => {
      this.removeUploads(uploads);
      this.section.querySelector("input").focus({ preventScroll: true });
    };
    const renderItem = (upload) =>
      h(
        "li",
        null,
        renderFileName(upload.name),
        upload.problem && h("span.tag", null, upload.problem),
        !upload.file &&
          upload.copy &&
          h("span.muted", { title: "Add the file again if it has changed" }, "stored copy"),
        createButton("×", () => removeAndRefocus([upload]), {
          class: "small",
          "aria-label": `Remove ${upload.name}`,
        }),
      );
    const { uploads } = this;
    setChildren(
      this.section.querySelector(".file-list"),
      uploads.slice(0, this.#limits.maxFileCount).map(renderItem),
    );
    setChildren(
      this.section.querySelector(".file-count"),
      uploads.length > 1 && [
        formatCount(uploads.length, "file"),
        createButton("Remove all", () => removeAndRefocus(uploads), { class: "small" }),
      ],
    );
    this.#onChange();
  }
}
