/** The table's shape, which the stack builds and the store relies on. */
export const layout = {
  partitionKey: 'pk',
  sortKey: 'sk',
  expiry: 'expires',
  /** Sparse and keys-only: it lists resources, unfinished operations, and blobs and pointers that are due for review. */
  index: { name: 'listing', partitionKey: 'listed', sortKey: 'position' },
} as const;

/** A partition key is one of these, `#`, and the rest. Grants are scoped by it. */
export type ItemKind =
  'resource' | 'operation' | 'request' | 'order' | 'round' | 'connection' | 'target' | 'object' | 'blob' | 'key';
