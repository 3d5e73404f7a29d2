import { DavitError, type Failure } from '../../shared/model/errors.ts';

export interface Check {
  /** Such as `api` or `connection prod`. */
  name: string;
  /** A `warning` is a right that not every caller needs. */
  status: 'passed' | 'warning' | 'failed';
  message: string;
  /** What to do, unless the check has passed. */
  advice?: string;
}

export const passed = (name: string, message: string): Check => ({ name, status: 'passed', message });

export const failed = (name: string, message: string, advice: string): Check => ({
  name,
  status: 'failed',
  message,
  advice,
});

/** Why a call failed, or nothing if it succeeded. */
export const failureOf = (call: Promise<unknown>): Promise<Failure | undefined> =>
  call.then(
    () => undefined,
    (error) => (error instanceof DavitError ? error.failure : Promise.reject(error)),
  );
