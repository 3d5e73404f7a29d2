import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { DavitError } from '../../../shared/model/errors.ts';
import { lastingSecret } from '../data-folder.ts';
import { AwsError, parseInput, type Service, unknownOperation } from '../gateway/service.ts';
import { account } from '../template/names.ts';
import { ignored, type Template, unsupported } from '../template/template.ts';

const leaveToIam = z.strictObject({
  Effect: z.literal('Allow'),
  Action: z.literal('kms:*'),
  Principal: z.strictObject({ AWS: z.literal(`arn:aws:iam::${account}:root`) }),
  Resource: z.literal('*'),
});

const keySchema = z.strictObject({
  KeyPolicy: z.object({ Statement: z.tuple([leaveToIam]) }),
  Description: ignored,
  EnableKeyRotation: ignored,
  Tags: ignored,
});

const EncryptionContext = z.record(z.string(), z.string()).default({});
const generateInput = z.strictObject({ KeyId: z.string(), EncryptionContext, KeySpec: z.literal('AES_256') });
const decryptInput = z.strictObject({ KeyId: z.string().optional(), EncryptionContext, CiphertextBlob: z.base64() });

/** The key under which everything in the data folder is encrypted. */
export function masterKey(dataDir: string, { inUse }: { inUse: boolean }): Buffer {
  const file = join(dataDir, 'table.key');
  if (inUse && !existsSync(file)) {
    throw new DavitError(
      'NotFound',
      `${file} is gone, and the table cannot be read without it. Restore it, or remove ${dataDir} to start afresh.`,
    );
  }
  return Buffer.from(lastingSecret(file), 'hex');
}

export function kms(template: Template, secret: Buffer): Service {
  const [key, another] = template.resources('AWS::KMS::Key', keySchema);
  if (!key || another) throw unsupported('AWS::KMS::Key', 'there must be exactly one');

  return ({ operation, input, authorize }) => {
    const use = (id = key.arn) => {
      if (id !== key.arn && id !== key.ref) throw new AwsError('NotFoundException', `Key '${id}' does not exist`);
      authorize({ action: `kms:${operation}`, resource: key.arn });
    };
    if (operation === 'GenerateDataKey') {
      const asked = parseInput(generateInput, input);
      use(asked.KeyId);
      const plaintext = randomBytes(32);
      const CiphertextBlob = seal(secret, plaintext, asked.EncryptionContext).toString('base64');
      return { KeyId: key.arn, Plaintext: plaintext.toString('base64'), CiphertextBlob };
    }
    if (operation === 'Decrypt') {
      const asked = parseInput(decryptInput, input);
      use(asked.KeyId);
      const plaintext = unseal(secret, Buffer.from(asked.CiphertextBlob, 'base64'), asked.EncryptionContext);
      return { KeyId: key.arn, Plaintext: plaintext.toString('base64') };
    }
    throw unknownOperation(operation);
  };
}

const nonceBytes = 12;
const tagBytes = 16;

type Context = Record<string, string>;
const inOrder = (context: Context) => Buffer.from(JSON.stringify(context, Object.keys(context).sort()));

export function seal(secret: Buffer, plaintext: Buffer, context: Context): Buffer {
  const nonce = randomBytes(nonceBytes);
  const cipher = createCipheriv('aes-256-gcm', secret, nonce).setAAD(inOrder(context));
  return Buffer.concat([nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]);
}

export function unseal(secret: Buffer, blob: Buffer, context: Context): Buffer {
  try {
    const decipher = createDecipheriv('aes-256-gcm', secret, blob.subarray(0, nonceBytes), { authTagLength: tagBytes });
    decipher.setAAD(inOrder(context)).setAuthTag(blob.subarray(-tagBytes));
    return Buffer.concat([decipher.update(blob.subarray(nonceBytes, -tagBytes)), decipher.final()]);
  } catch {
    throw new AwsError('InvalidCiphertextException', 'The ciphertext, its context or the key does not match.');
  }
}
