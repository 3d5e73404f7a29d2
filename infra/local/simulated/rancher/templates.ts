import { randomBytes, randomUUID } from 'node:crypto';
import { isObject } from '../../../../shared/model/json.ts';
import type { Call, Reply } from '../simulation.ts';
import { accepted, merged, withDriver } from './input.ts';
import { collection, notAllowed, Refused } from './replies.ts';
import { hasPassed, type RancherState, type StoredTemplate, type Values } from './state.ts';
import { templateView } from './template-view.ts';

const namespace = 'cattle-global-nt';

export function answerTemplates(state: RancherState, call: Call, askedId?: string): Reply {
  for (const [id, { removedAt }] of Object.entries(state.templates)) {
    if (hasPassed(state, removedAt)) delete state.templates[id];
  }
  if (askedId) return answerOne(state, call, askedId);
  if (call.method === 'POST') return create(state, call);
  if (call.method !== 'GET') throw notAllowed();
  const visible = Object.entries(state.templates).filter(([, template]) => isVisible(state, template));
  const views = visible.map(([id, template]) => templateView(state, id, template));
  return collection(state, call, 'nodeTemplate', views);
}

/** A creator is granted access only some time after the create. */
const isVisible = (state: RancherState, { createdAt }: StoredTemplate) =>
  state.role === 'admin' || hasPassed(state, createdAt, 0.5);

function bodyOf({ body }: Call): Values {
  if (isObject(body)) return body;
  throw new Refused(422, 'InvalidBodyContent', 'Failed to parse body');
}

function create(state: RancherState, call: Call): Reply {
  const values = withDriver(state, accepted(state, 'nodeTemplate', bodyOf(call), 'create'));
  const labels = { ...(isObject(values.labels) && values.labels), 'cattle.io/creator': 'norman' };
  const id = `${namespace}:nt-${randomBytes(3).toString('hex').slice(1)}`;
  if (state.templates[id]) return create(state, call);
  const now = Date.now();
  const template = { values: { ...values, labels, uuid: randomUUID() }, createdAt: now, writtenAt: now };
  state.templates[id] = template;
  return { status: 201, body: templateView(state, id, template) };
}

/** An ID from before Rancher 2.3.3 still works, and the answer has it as it was asked for. */
function answerOne(state: RancherState, call: Call, askedId: string): Reply {
  const id = askedId.startsWith(`${namespace}:`) ? askedId : `${namespace}:nt-${askedId.replaceAll(':', '-')}`;
  const template = state.templates[id];
  if (!template || !isVisible(state, template)) {
    const subject = `nodetemplates.management.cattle.io "${id.slice(namespace.length + 1)}"`;
    if (state.role === 'admin') throw new Refused(404, 'NotFound', `${subject} not found`);
    throw new Refused(403, 'Forbidden', `${subject} is forbidden`);
  }

  if (call.method === 'PUT') {
    const sent = withDriver(state, accepted(state, 'nodeTemplate', bodyOf(call), 'update'));
    template.values = merged(template.values, sent);
    template.writtenAt = Date.now();
  } else if (call.method === 'DELETE') {
    const uses = ({ nodeTemplateId }: { nodeTemplateId: string }) => nodeTemplateId === id;
    if (state.nodepools.some(uses)) throw notAllowed('Template is in use by a node pool.');
    if (state.nodes.some(uses)) throw notAllowed('Template is in use by a node.');
    template.removedAt ??= Date.now();
    if (hasPassed(state, template.removedAt)) {
      delete state.templates[id];
      return { status: 204 };
    }
  } else if (call.method !== 'GET') throw notAllowed();
  return { status: 200, body: templateView(state, askedId, template) };
}
