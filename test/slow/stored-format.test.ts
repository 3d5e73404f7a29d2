import { testFormat } from '../stored-format/opens.ts';

// The fixtures name the same objects, so each needs a cluster of its own. Format 1 is in the end-to-end suite.
await testFormat(2);
