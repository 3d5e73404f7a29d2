import type { StoredOptions } from '../../model/options.ts';
import { united } from '../../model/sensitive-fields/rules.ts';
import type { ResourceRecord } from '../../store/records.ts';

type Safeguards = Pick<StoredOptions, 'protect' | 'deletionPolicy' | 'sensitive'>;

/** The safeguards in force. A failed apply stores its options, but lifts no safeguard by leaving it out. */
export function safeguardsOf(resource: ResourceRecord | undefined): Safeguards {
  const good = resource?.lastGood?.options;
  const { protect = good?.protect, deletionPolicy = good?.deletionPolicy } = resource?.options ?? {};
  return { protect, deletionPolicy, sensitive: resource?.options.sensitive };
}

/** The options as they hold until the apply has succeeded. */
export function withSafeguards(options: StoredOptions, earlier: Safeguards = {}): StoredOptions {
  return {
    ...options,
    protect: options.protect ?? (earlier.protect || undefined),
    deletionPolicy: options.deletionPolicy ?? (earlier.deletionPolicy === 'retain' ? 'retain' : undefined),
    sensitive: united(options.sensitive, earlier.sensitive),
  };
}
