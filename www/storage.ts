/** What the page's storage needs of the browser beyond IndexedDB's records. */

import { flatten, inflate } from "./records";
import { Seal } from "./sealing";

async function databases(): Promise<string[]> {
  return (await indexedDB.databases()).flatMap(({ name }) => (name?.startsWith("emberlens") ? [name] : []));
}

/** False, with nothing erased, while any tab has a project open. */
async function eraseEverything(): Promise<boolean> {
  if ((await navigator.locks.query()).held?.some(({ name }) => name?.startsWith("emberlens/"))) return false;
  for (const name of await databases()) {
    await new Promise((onsuccess, onerror) => Object.assign(indexedDB.deleteDatabase(name), { onsuccess, onerror }));
  }
  localStorage.removeItem("emberlens-language");
  return true;
}

export const storage = {
  databases,
  eraseEverything,
  flatten,
  inflate,
  seal: async (passphrase: string): Promise<Seal> => Seal.from(passphrase, await databases()),
  /** Asks the browser not to evict projects when the disk runs low. False if it refuses. */
  persist: async (): Promise<boolean> => navigator.storage.persist(),
};
