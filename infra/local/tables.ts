import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { DavitError } from '../../shared/model/errors.ts';
import type { Database } from './database.ts';
import { AwsError } from './gateway/service.ts';
import { ignored, type Resource, type Template } from './template/template.ts';

const keySchema = z.array(z.strictObject({ AttributeName: z.string(), KeyType: z.string() }));
const index = z.object({
  IndexName: z.string(),
  KeySchema: keySchema,
  Projection: z.object({ ProjectionType: z.literal('KEYS_ONLY') }),
});
const layout = z.object({ KeySchema: keySchema, GlobalSecondaryIndexes: z.array(index).optional() });

const tableSchema = z.strictObject({
  ...layout.shape,
  AttributeDefinitions: z.array(z.unknown()),
  BillingMode: z.literal('PAY_PER_REQUEST'),
  TimeToLiveSpecification: z.strictObject({ AttributeName: z.string(), Enabled: z.boolean() }).optional(),
  PointInTimeRecoverySpecification: ignored,
  DeletionProtectionEnabled: ignored,
  Tags: ignored,
});

export type Table = Resource<z.infer<typeof tableSchema>>;

export const tablesOf = (template: Template): Table[] => template.resources('AWS::DynamoDB::Table', tableSchema);

async function storedLayout(database: Database, { ref }: Table): Promise<z.infer<typeof layout> | undefined> {
  try {
    const { Table } = (await database.call('DescribeTable', { TableName: ref })) as { Table: { TableStatus: string } };
    return Table.TableStatus === 'ACTIVE' ? layout.parse(Table) : undefined;
  } catch (error) {
    if (error instanceof AwsError && error.name === 'ResourceNotFoundException') return undefined;
    throw error;
  }
}

export async function tableExists(database: Database, table: Table): Promise<boolean> {
  return (await storedLayout(database, table)) !== undefined;
}

export async function ensureTable(database: Database, table: Table): Promise<void> {
  const stored = await storedLayout(database, table);
  if (stored) {
    if (isDeepStrictEqual(stored, layout.parse(table.properties))) return;
    throw new DavitError('NotUpdatable', `The stored table has other keys or indexes than ${table.id} in the stack.`);
  }
  // A kill during creation leaves a table that would never become active.
  await database.forget(table.ref);
  await database.call('CreateTable', { ...structuredClone(table.properties), TableName: table.ref });
  while (!(await tableExists(database, table))) {
    // The table becomes active by a second write, whose failure dynalite does not report.
    await database.writable();
    await setTimeout(1);
  }
}
