import { type ChartRepositories, credentialsOf } from '../../shared/model/connection.ts';
import { grantRead } from './connection-grants.ts';
import type { DavitFunction } from './function.ts';

/** Lets Plan, which fetches the charts, log in to their repositories. */
export function grantChartRepositories(plan: DavitFunction, repositories: ChartRepositories): void {
  grantRead(plan.role, Object.values(repositories).flatMap(credentialsOf));
}
