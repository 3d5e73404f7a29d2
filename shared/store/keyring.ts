import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { DecryptCommand, GenerateDataKeyCommand, type KMSClient } from '@aws-sdk/client-kms';
import { Collection } from './collection.ts';
import { keyOf, type Table } from './table.ts';

const EncryptionContext = { purpose: 'davit' };
const nonceBytes = 12;
const tagBytes = 16;

/** One data key, wrapped by KMS and kept in the table. Every blob's key and the digests' key derive from it. */
export class Keyring {
  readonly #kms: KMSClient;
  readonly #keyId: string;
  readonly #wrapped: Collection<string>;
  #root: Promise<Uint8Array> | undefined;
  #digestKey: Buffer | undefined;

  constructor(table: Table, kms: KMSClient, keyId: string) {
    this.#kms = kms;
    this.#keyId = keyId;
    this.#wrapped = new Collection(table, { key: (id) => keyOf('key', id) });
  }

  async seal(name: string, plain: Buffer): Promise<Buffer> {
    const nonce = randomBytes(nonceBytes);
    const cipher = createCipheriv('aes-256-gcm', await this.#derive(`blob:${name}`), nonce);
    return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  async open(name: string, sealed: Buffer): Promise<Buffer> {
    const nonce = sealed.subarray(0, nonceBytes);
    const decipher = createDecipheriv('aes-256-gcm', await this.#derive(`blob:${name}`), nonce);
    decipher.setAuthTag(sealed.subarray(-tagBytes));
    return Buffer.concat([decipher.update(sealed.subarray(nonceBytes, -tagBytes)), decipher.final()]);
  }

  /** A keyed digest, so that reading the table is no help in guessing a secret. */
  async digest(text: string | Uint8Array): Promise<string> {
    this.#digestKey ??= await this.#derive('digest');
    return createHmac('sha256', this.#digestKey).update(text).digest('base64url');
  }

  /** Unwraps the data key ahead of its first use. It makes none: a table without a key may be about to be restored. */
  async loadIfMade(): Promise<void> {
    if ((await this.#wrapped.get('data')).value) await this.digest('');
  }

  async #derive(purpose: string): Promise<Buffer> {
    this.#root ??= this.#load().catch((error) => {
      this.#root = undefined;
      throw error;
    });
    return createHmac('sha256', await this.#root)
      .update(purpose)
      .digest();
  }

  async #load(): Promise<Uint8Array> {
    const key = { KeyId: this.#keyId, EncryptionContext };
    let stored = await this.#wrapped.get('data');
    if (!stored.value) {
      const { CiphertextBlob = [] } = await this.#kms.send(new GenerateDataKeyCommand({ ...key, KeySpec: 'AES_256' }));
      const made = Buffer.from(CiphertextBlob).toString('base64');
      stored = await this.#wrapped.change('data', (first) => first ?? made, stored);
    }
    const CiphertextBlob = Buffer.from(stored.value ?? '', 'base64');
    const { Plaintext } = await this.#kms.send(new DecryptCommand({ ...key, CiphertextBlob }));
    if (!Plaintext) throw new Error('KMS answered without the data key.');
    return Plaintext;
  }
}
