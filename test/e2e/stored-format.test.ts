import { testFormat } from '../stored-format/opens.ts';

await testFormat(1);
