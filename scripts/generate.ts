import { readFileSync, writeFileSync } from 'node:fs';
import { graphsPage, withMachineGraphs } from './machine-graphs.ts';
import { referencePages } from './reference/pages.ts';
import { schemaTypes, schemaTypesFile } from './schema-types.ts';

writeFileSync(schemaTypesFile, await schemaTypes());
for (const [file, text] of Object.entries(referencePages())) writeFileSync(file, text);
writeFileSync(graphsPage, withMachineGraphs(readFileSync(graphsPage, 'utf8')));
