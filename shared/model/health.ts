/** From best to worst. A resource has the worst state of its objects. */
export const healthStates = ['healthy', 'progressing', 'unknown', 'degraded'] as const;
export type HealthState = (typeof healthStates)[number];

/** What the last apply, refresh or scheduled check found. */
export interface Health {
  state: HealthState;
  /** Null when healthy. */
  reason: string | null;
  /** Null until the first check. */
  checkedAt: string | null;
}
