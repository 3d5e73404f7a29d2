import { isObject } from '../../../model/json.ts';
import { withoutEmpties } from '../typed/fields.ts';
import { typedKind } from '../typed/typed-kind.ts';
import { clusterRoleSchema } from './schema.ts';

export const clusterRoleType = typedKind({
  name: 'kubernetes_cluster_role',
  description: 'A ClusterRole, with rules of its own or gathered from other roles.',
  timeouts: { create: 300, update: 300, delete: 600 },
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  schema: clusterRoleSchema,
  adoptsOnlyByName: true,

  contentOf({ rules, aggregationRule }, metadata, warn) {
    const { name } = metadata;
    if (aggregationRule) {
      if (rules) warn(`The ClusterRole ${name} has an aggregation rule, so its declared rules are not sent.`);
      const clusterRoleSelectors = aggregationRule.clusterRoleSelectors.map(withoutEmpties);
      return { content: { metadata, aggregationRule: { clusterRoleSelectors } } };
    }
    if (!rules) return { content: { metadata }, ignored: ['/rules'] };
    return { content: { metadata, rules: rules.map(withoutEmpties) } };
  },

  propertiesOf: ({ rules, ...rest }) => (isObject(rest.aggregationRule) ? rest : withoutEmpties({ rules, ...rest })),
  outputsOf: ({ aggregationRule, rules }) => (aggregationRule ? { rules: rules ?? [] } : {}),
});
