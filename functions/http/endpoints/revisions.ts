import { revisionNumberSchema } from '../../../shared/model/command.ts';
import { readInput } from '../../../shared/model/input/read-input.ts';
import { checkName } from '../../../shared/model/names.ts';
import { endpoint, providerId } from '../endpoint.ts';
import { listRevisions, showDeclared, showDiff, showRevision } from '../revision-views.ts';

export const list = endpoint({
  operationId: 'listRevisions',
  summary: "List a resource's kept revisions, newest first",
  query: {},
  answer: 'RevisionPage',
  handle: (services, { name }) => listRevisions(services, checkName(name)),
});

export const show = endpoint({
  operationId: 'getRevision',
  summary: 'Show a revision, with secrets masked',
  query: {},
  answer: 'Revision',
  handle: (services, { name, revision }) =>
    showRevision(services, checkName(name), readInput(revisionNumberSchema, revision, 'revision')),
});

export const diff = endpoint({
  operationId: 'diffRevisions',
  summary: 'Show what differs between the declarations of two revisions',
  query: {
    from: revisionNumberSchema.describe('The revision to compare from.'),
    to: revisionNumberSchema.optional().describe('The revision to compare to. Default: the current one.'),
  },
  answer: 'RevisionDiff',
  handle: (services, { name, query }) => showDiff(services, checkName(name), query.from, query.to),
});

export const declared = endpoint({
  operationId: 'getDeclaredObject',
  summary: 'Show what the current revision declares of one object, with secrets masked',
  query: { id: providerId },
  answer: 'DeclaredObject',
  handle: (services, { name, query }) => showDeclared(services, checkName(name), query.id),
});
