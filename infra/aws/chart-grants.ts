import { Stack } from 'aws-cdk-lib';
import { type ChartRepositories, type ChartRepository, credentialsOf } from '../../shared/model/connection.ts';
import { grantRead } from './connection-grants.ts';
import type { DavitFunction } from './function.ts';
import { acknowledge } from './grants.ts';

/** Any part may be a CDK token, as in a repository's `repositoryUri`. */
const token = String.raw`\$\{Token\[[^\]]+\]\}`;
const ecrUrl = new RegExp(
  String.raw`^(?:oci|https)://(\d{12}|${token})\.dkr[.-]ecr(?:-fips)?\.([a-z\d-]+|${token})\.[^/]+/?(.*?)/*$`,
  'i',
);

const pullActions = ['BatchCheckLayerAvailability', 'BatchGetImage', 'GetDownloadUrlForLayer', 'ListImages'];

/** The ECR repositories that an entry covers. One with a password does not use Davit's role. */
function ecrArns(stack: Stack, { url, password }: ChartRepository): string[] {
  const [, account, region, path] = ecrUrl.exec(url) ?? [];
  if (!account || password) return [];
  return (path ? [path, `${path}/*`] : ['*']).map((resourceName) =>
    stack.formatArn({ service: 'ecr', account, region, resource: 'repository', resourceName }),
  );
}

/** Lets Plan, which fetches the charts, log in to their repositories. */
export function grantChartRepositories(plan: DavitFunction, repositories: ChartRepositories): void {
  const entries = Object.values(repositories);
  grantRead(plan.role, entries.flatMap(credentialsOf));

  const arns = entries.flatMap((entry) => ecrArns(Stack.of(plan), entry));
  if (arns.length === 0) return;
  plan.allow(['ecr:GetAuthorizationToken'], ['*']);
  plan.allow(
    pullActions.map((action) => `ecr:${action}`),
    arns,
  );
  acknowledge(plan.role, 'IAM5', 'ECR gives a login only on "*", and an entry covers every repository below its URL.');
}
