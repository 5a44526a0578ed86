/** The files of a drop, with those inside its folders, each with its path. */

type Found = [path: string, file: Blob][];

/** Whatever cannot be read goes on as an empty file, so that it is listed and not lost unseen. */
const unreadable = (path: string) => (): Found => [[path, new Blob()]];

async function fromEntry(entry: FileSystemEntry): Promise<Found> {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise<File>((done, failed) => (entry as FileSystemFileEntry).file(done, failed))]];
  const [reader, found] = [(entry as FileSystemDirectoryEntry).createReader(), [] as Found];
  // A folder comes a hundred entries at a time, then as an empty list.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((done, failed) => reader.readEntries(done, failed));
    if (entries.length === 0) return found;
    for (const inner of await Promise.all(entries.map((inner) => fromEntry(inner).catch(unreadable(inner.fullPath.slice(1)))))) {
      inner.forEach((file) => found.push(file));
    }
  }
}

async function fromHandle(handle: FileSystemHandle, path: string): Promise<Found> {
  if (handle instanceof FileSystemFileHandle) return [[path, await handle.getFile()]];
  const inside = [];
  for await (const [name, inner] of handle as FileSystemDirectoryHandle) {
    inside.push(fromHandle(inner, `${path}/${name}`).catch(unreadable(`${path}/${name}`)));
  }
  return (await Promise.all(inside)).flat();
}

/** The items can be asked for only during the event, so nothing is awaited before that. */
export async function droppedFiles(transfer: DataTransfer): Promise<Found> {
  const read = (item: DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle> }): Promise<Found> => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (!entry?.isDirectory) return Promise.resolve(file ? [[file.name, file]] : []);
    // Chromium cannot list an entry for a page on disk, and only Chromium has handles.
    const handle = location.protocol === "file:" ? item.getAsFileSystemHandle?.() : undefined;
    return (handle?.then((folder) => fromHandle(folder, entry.name)) ?? fromEntry(entry)).catch(unreadable(entry.name));
  };
  return (await Promise.all([...transfer.items].map(read))).flat();
}
