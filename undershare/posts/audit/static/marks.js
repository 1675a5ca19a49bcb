// The reader's marks, "keep" or "delete", by each post's key. They hold no text.

const marks = {
  byKey: new Map(),
  undoable: [],

  load() {
    if (storage.works) this.byKey = new Map(Object.entries(storage.read("marks") ?? {}));
  },

  of(post) {
    return this.byKey.size ? (this.byKey.get(post.key) ?? "none") : "none";
  },

  set(chosen, mark) {
    this.undoable.push(chosen.map((post) => [post, this.of(post)]));
    this.apply(chosen.map((post) => [post, mark]));
  },

  /** Returns the first post that it restores. */
  undo() {
    const before = this.undoable.pop() ?? [];
    this.apply(before);
    return before[0]?.[0];
  },

  apply(changes) {
    this.load(); // Another tab may have added some.
    for (const [post, mark] of changes) {
      if (mark === "none") this.byKey.delete(post.key);
      else this.byKey.set(post.key, mark);
    }
    storage.write("marks", Object.fromEntries(this.byKey));
  },
};

function csvCell(text) {
  const inert = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text; // No spreadsheet may run it.
  return /[",;\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function downloadList() {
  const chosen = inOrder("priority").filter((post) => marks.of(post) === "delete");
  const rows = [["id", "time", "url"], ...chosen.map((post) => [post.id, post.time.replace("T", " "), post.url ?? ""])];
  const content = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(content, { type: "text/csv" }));
  element("a", { href, download: "posts-to-delete.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
