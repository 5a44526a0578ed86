/** What wasm-bindgen's `no-modules` script declares. Only the workers have the methods. */
declare const wasm_bindgen: {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  edition(): number;
  receive(id: number, body: Uint8Array, blobs: Blob[], ports: readonly MessagePort[]): void;
};
