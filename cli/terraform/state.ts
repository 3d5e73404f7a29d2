import * as z from 'zod';
import { DavitError } from '../../shared/model/errors.ts';
import { decodeText } from '../../shared/model/input/text.ts';
import { isObject, type JsonObject, parseObject } from '../../shared/model/json.ts';
import { readSource } from '../input/sources.ts';

/** A state file has its own limit, because a few CRDs already make it larger than any resource may be. */
const maxBytes = 256 * 1024 * 1024;

const instanceSchema = z.object({
  index_key: z.union([z.string(), z.number()]).nullish(),
  provider: z.string().nullish(),
  status: z.string().nullish(),
  deposed: z.string().nullish(),
  attributes: z.custom<JsonObject>(isObject).nullish(),
  sensitive_attributes: z.array(z.unknown()).nullish(),
});

const blockSchema = z.object({
  module: z.string().nullish(),
  mode: z.string(),
  type: z.string(),
  name: z.string(),
  provider: z.string().nullish(),
  instances: z.array(instanceSchema).nullish(),
});

export type Instance = z.infer<typeof instanceSchema>;
export type Block = z.infer<typeof blockSchema>;

const pull = 'Get the state with "terraform state pull > state.json".';

function whyNotState({ version, format_version, encrypted_data, backend, resources }: JsonObject): string | undefined {
  if (encrypted_data) return `is encrypted. ${pull}`;
  if (format_version) return `is the output of "terraform show -json", not state. ${pull}`;
  if (backend && !resources) return `only says where the state is kept. ${pull}`;
  if (typeof version !== 'number') return `is not Terraform state, as it has no format version. ${pull}`;
  if (version === 4) return undefined;
  const advice =
    version < 4
      ? 'Refresh it with Terraform 0.12 or later, which rewrites it.'
      : 'Upgrade Davit, or import each object with --id.';
  return `is state of format ${version}, and only format 4 can be read. ${advice}`;
}

/** The resource blocks of a state file. No error quotes the file, which is full of secrets. */
export async function readState(path: string): Promise<Block[]> {
  const { name, bytes } = await readSource(path, maxBytes, maxBytes);
  const refusal = (cause: string) => new DavitError('InvalidRequest', `${name}: ${cause}`);
  if (bytes.subarray(0, 2).toString() === 'PK') throw refusal(`is a saved plan or another archive, not state. ${pull}`);
  const state = parseObject(decodeText(bytes, name));
  if (!state) throw refusal(`is not Terraform state: it is empty, cut short or not JSON. ${pull}`);
  const why = whyNotState(state);
  if (why) throw refusal(why);

  const { data, error } = z.object({ resources: z.array(blockSchema) }).safeParse(state);
  if (error) throw refusal(`is damaged at ${error.issues[0]?.path.join('.')}. ${pull}`);
  return data.resources;
}
