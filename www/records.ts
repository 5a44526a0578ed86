/** A stored record as JSON beside its Blobs, which is how it is both sealed and written to a project file. */

export interface Flat {
  json: string;
  blobs: Blob[];
}

export function flatten(record: unknown): Flat {
  const blobs: Blob[] = [];
  const json = JSON.stringify(record, (_, value: unknown) => (value instanceof Blob ? { $blob: blobs.push(value) - 1 } : value));
  return { json, blobs };
}

export function inflate(json: string, blobs: Blob[]): unknown {
  return JSON.parse(json, (_, value: { $blob?: number } | null) => {
    if (value?.$blob === undefined) return value;
    if (!(value.$blob in blobs)) throw new RangeError("a record names a Blob that is not there");
    return blobs[value.$blob];
  });
}
