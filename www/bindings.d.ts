/** What wasm-bindgen's `no-modules` script declares. Only the workers have `receive`. */
declare const wasm_bindgen: {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  receive(id: number, body: Uint8Array, blobs: Blob[], ports: readonly MessagePort[]): void;
};
