import { describe, inject, it } from 'vitest';
import { pages, readPage } from '../support/manual.ts';
import { machineConfigsPage, platformPage, shellOn, slowPages } from '../support/transcripts.ts';

const { showsWhatHappens } = shellOn(inject('davit'));

/** It applies the example, as `npm start` does. The other pages start from there, and each leaves it as it was. */
const first = 'docs/guides/first-deployment.md';
const others = pages.filter(
  (page) =>
    ![first, platformPage, machineConfigsPage, ...slowPages].includes(page) &&
    readPage(page).bodiesIn('console').length > 0,
);

describe('the output shown is real', () => {
  it.for([first, ...others])('in %s', showsWhatHappens);
});
