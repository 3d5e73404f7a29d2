/** The cluster, Rancher server or Scaleway API behind a connection, as far as the connection's credential can tell. */
export interface Target {
  /** The target's own identity, such as the UID of `kube-system`. Absent if the credential may not read it. */
  id?: string;
  /** A URL, or an EKS cluster's ARN. */
  address: string;
  /** A hash of the certificate authority that the connection trusts. */
  authority?: string;
  /** In place of `id`: the UIDs of objects that last as long as a namespace does, by provider ID. */
  evidence?: Record<string, string>;
}

/** Compares only the facts that both sides have. What only one side could read proves nothing. */
export function compareTargets(a: Target, b: Target): 'same' | 'different' | 'unknown' {
  if (a.id && b.id) return a.id === b.id ? 'same' : 'different';
  // The same certificate authority is no proof alone, because a proxy such as Rancher's uses one for all its clusters.
  if (a.authority && a.authority === b.authority && a.address === b.address) return 'same';
  const shared = Object.keys(a.evidence ?? {}).filter((id) => b.evidence?.[id]);
  if (shared.some((id) => a.evidence?.[id] === b.evidence?.[id])) return 'same';
  const otherAuthority = a.authority && b.authority && a.authority !== b.authority;
  return shared.length > 0 || otherAuthority ? 'different' : 'unknown';
}

/** Whether another target now has the recorded address. Loopback does not count, as it may be a tunnel to anywhere. */
export function isRebuilt(recorded: Target, reached: Target): boolean {
  const host = URL.canParse(reached.address) ? new URL(reached.address).hostname : '';
  const loopback = /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f:]+\]|(.+\.)?localhost\.?)$/.test(host);
  return recorded.address === reached.address && !loopback;
}

export function describeTarget({ id, address }: Target): string {
  return id && id !== address ? `${address} (identity ${id})` : address;
}
