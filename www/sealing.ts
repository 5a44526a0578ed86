/** Encrypts records under a passphrase, for a page on disk, whose storage any other local page can read. */

import { flatten, inflate } from "./records";

const ROUNDS = 600_000;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** A Blob is sealed in pieces, so that a video never lies in memory whole. */
const PIECE_BYTES = 4 << 20;

const bytesOf = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);
export const hexadecimal = (bytes: Uint8Array): string => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Seal {
  private constructor(
    private readonly cipher: CryptoKey,
    private readonly signer: CryptoKey,
    private readonly salt: string,
  ) {}

  /**
   * The salt is part of each sealed database's name, so that it cannot be lost apart from them. They share one, unless
   * a tab that was open during an erasure has brought back its own.
   */
  static async from(passphrase: string, databases: string[]): Promise<Seal> {
    const salts = new Set(databases.flatMap((name) => name.split("-")[1] ?? []));
    const seals = await Promise.all([...salts].map((salt) => Seal.withSalt(passphrase, salt)));
    for (const seal of seals) if (databases.includes(await seal.database())) return seal;
    return seals[0] ?? Seal.withSalt(passphrase, hexadecimal(crypto.getRandomValues(new Uint8Array(16))));
  }

  private static async withSalt(passphrase: string, salt: string): Promise<Seal> {
    const secret = await crypto.subtle.importKey("raw", bytesOf(passphrase.normalize()), "PBKDF2", false, ["deriveBits"]);
    const stretched = await crypto.subtle.deriveBits({ name: "PBKDF2", hash: "SHA-512", salt: bytesOf(salt), iterations: ROUNDS }, secret, 512);
    return new Seal(
      await crypto.subtle.importKey("raw", stretched.slice(0, 32), "AES-GCM", false, ["encrypt", "decrypt"]),
      await crypto.subtle.importKey("raw", stretched.slice(32), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]),
      salt,
    );
  }

  async database(): Promise<string> {
    return `emberlens-${this.salt}-${await this.alias("emberlens")}`;
  }

  /** Stands for a name, and tells nothing of it without the passphrase. */
  async alias(name: string): Promise<string> {
    return hexadecimal(new Uint8Array(await crypto.subtle.sign("HMAC", this.signer, bytesOf(name)), 0, 16));
  }

  /** `place` is authenticated with every piece, so that no piece can be moved or left off unnoticed. */
  async close(place: string, record: unknown): Promise<Blob[]> {
    const { json, blobs } = flatten(record);
    const encrypt = async (piece: Blob, additionalData: BufferSource): Promise<Blob> => {
      const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
      return new Blob([iv, await crypto.subtle.encrypt({ name: "AES-GCM", iv, additionalData }, this.cipher, await piece.arrayBuffer())]);
    };
    return inPieces(place, [new Blob([json]), ...blobs], PIECE_BYTES, encrypt);
  }

  async open(place: string, sealed: Blob[]): Promise<unknown> {
    const decrypt = async (piece: Blob, additionalData: BufferSource): Promise<Blob> => {
      const bytes = new Uint8Array(await piece.arrayBuffer());
      const iv = bytes.subarray(0, NONCE_BYTES);
      return new Blob([await crypto.subtle.decrypt({ name: "AES-GCM", iv, additionalData }, this.cipher, bytes.subarray(NONCE_BYTES))]);
    };
    const [json, ...blobs] = await inPieces(place, sealed, NONCE_BYTES + PIECE_BYTES + TAG_BYTES, decrypt);
    return inflate(await json!.text(), blobs);
  }
}

async function inPieces(place: string, blobs: Blob[], size: number, change: (piece: Blob, label: BufferSource) => Promise<Blob>): Promise<Blob[]> {
  const changed = [];
  for (const [number, blob] of blobs.entries()) {
    const [count, pieces] = [Math.max(1, Math.ceil(blob.size / size)), [] as Blob[]];
    for (let piece = 0; piece < count; piece++) {
      pieces.push(await change(blob.slice(piece * size, (piece + 1) * size), bytesOf([place, number, piece, count].join(" "))));
    }
    changed.push(new Blob(pieces));
  }
  return changed;
}
