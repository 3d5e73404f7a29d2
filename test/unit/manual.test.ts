import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createProgram } from '../../cli/program.ts';
import { graphsPage, withMachineGraphs } from '../../scripts/machine-graphs.ts';
import { referencePages } from '../../scripts/reference/pages.ts';
import { configSchema } from '../../shared/config.ts';
import { declarationSchema } from '../../shared/model/command.ts';
import { groupSchema, groupTypeName } from '../../shared/model/group/schema.ts';
import { readDocuments } from '../../shared/model/input/documents.ts';
import { readInput } from '../../shared/model/input/read-input.ts';
import { resourceTypes } from '../../shared/resource-types.ts';
import {
  budgetExample,
  cdkExample,
  chartExample,
  manifestExample,
  pages,
  platformExample,
  promptsIn,
  readPage,
  resourceExamples,
} from '../support/manual.ts';

const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, match]) => match);
const inEachPage = (find) => pages.flatMap((page) => find(readPage(page)).map((found) => [page, found]));

it('has a reference that matches the code (or else: npm run generate)', () => {
  const files = readdirSync('docs/reference').map((file) => `docs/reference/${file}`);
  expect(Object.fromEntries(files.map((file) => [file, readFileSync(file, 'utf8')]))).toEqual(referencePages());
});

it('has graphs that match the state machines (or else: npm run generate)', () => {
  const { text, bodiesIn } = readPage(graphsPage);
  expect(bodiesIn('mermaid')).toHaveLength(4);
  expect(text).toBe(withMachineGraphs(text));
});

it('has no example but those that e2e/cli, slow/platform and slow/drain-example apply and aws/stack-example synthesizes', () => {
  const built = /(^|\/)(cdk\.out|node_modules)\//;
  const files = matches(execFileSync('find', ['examples', '-type', 'f'], { encoding: 'utf8' }), /^(.+)$/gm);
  const tested = [manifestExample, budgetExample, ...resourceExamples, ...Object.values(cdkExample)];
  // The examples of a helm_release and of a group each apply a whole folder.
  const isInFolder = (file: string) => [chartExample, platformExample].some((folder) => file.startsWith(`${folder}/`));
  expect(files.filter((file) => !built.test(file) && !isInFolder(file)).sort()).toEqual(tested.sort());
});

describe('links', () => {
  const anchorOf = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const links = inEachPage(({ prose }) => matches(prose, /\]\((?!https?:)([^)]+)\)/g));

  function resolves([page, link]) {
    const [path, anchor] = link.split('#');
    const file = path ? join(dirname(page), path) : page;
    return (
      existsSync(file) &&
      (!anchor ||
        matches(readPage(file).prose, /^#+ (.*)$/gm)
          .map(anchorOf)
          .includes(anchor))
    );
  }

  it('resolve, with their anchors', () => {
    expect(links).not.toEqual([]);
    expect(links.filter((link) => !resolves(link))).toEqual([]);
  });

  it('lead from the README to every page', () => {
    const linked = links.filter(([page]) => page === 'README.md').map(([, link]) => link.split('#')[0]);
    expect(pages.filter((page) => !linked.includes(page))).toEqual(['README.md']);
  });
});

describe('command lines', () => {
  const callsIn = (text: string) =>
    matches(text.replaceAll('\\\n', ''), /(?:^|[|;(] *|&& |npx |^\w+=.* )davit ([^|;#<>&)\n]+)/gm).map((call) =>
      call.trim(),
    );

  /** With the real program's arguments and flags, but none of its actions. */
  function parse(line: string, { whole }) {
    const program = createProgram(false);
    for (const command of program.commands) {
      command.action(() => {});
      for (const argument of whole ? [] : command.registeredArguments) argument.argOptional();
      for (const option of whole ? [] : command.options) option.makeOptionMandatory(false);
    }
    const words = matches(line, /((?:"[^"]*"|'[^']*'|\S)+)/g).map((word) => word.replace(/["']/g, ''));
    program.parse(words, { from: 'user' });
  }

  const blocks = inEachPage(({ bodiesIn }) =>
    [...bodiesIn('sh'), ...bodiesIn('console').flatMap(promptsIn)].flatMap(callsIn),
  );
  const comments = [manifestExample, budgetExample, ...resourceExamples].flatMap((file) =>
    callsIn(readFileSync(file, 'utf8')).map((call) => [file, call]),
  );
  const mentions = inEachPage(({ prose }) => matches(prose, /`([^`]+)`/g).flatMap(callsIn));

  it.each([...blocks, ...comments])('in %s parse: davit %s', (_page, line) => {
    expect(() => parse(line, { whole: true })).not.toThrow();
  });

  it.each(mentions)('in the text of %s name only what exists: davit %s', (_page, line) => {
    expect(() =>
      parse(line.replace(/--(config|kubeconfig|terraform-state)$/, '$& FILE'), { whole: false }),
    ).not.toThrow();
  });
});

describe('YAML', () => {
  /** The paths in a page lead nowhere, so a member that the command would read stands in as a manifest. */
  function checkGroup({ resources, ...rest }) {
    function asSent(member) {
      const { files, kustomize, namespace, ...others } = member;
      return files || kustomize ? { ...others, type: 'kubernetes_manifest', properties: { namespace } } : member;
    }
    const members = Object.entries(resources).map(([key, member]) => [key, asSent(member)]);
    readInput(groupSchema, { ...rest, resources: Object.fromEntries(members) }, 'properties');
  }

  function checkResource(value) {
    const { type, properties } = readInput(declarationSchema, value, 'resource');
    if (type === groupTypeName) return checkGroup(properties);
    readInput(resourceTypes.find(({ name }) => name === type).schema, properties, 'properties');
  }

  function check(body: string) {
    // CloudFormation's tags are not Davit's to read.
    const [{ value }] = readDocuments(body.replace(/ ![A-Z]\w+ /g, ' '), 'snippet');
    const [entry] = Object.values(value);
    if (value.kind) return checkResource({ type: 'kubernetes_manifest', properties: { manifest: body } });
    if (value.type) return checkResource(value);
    if (entry.Type === 'Custom::DavitResource') {
      const { ServiceToken, ...resource } = entry.Properties;
      return checkResource(resource);
    }
    if (entry.Type === 'Custom::DavitConnection') {
      return readInput(
        configSchema,
        { connections: { [entry.Properties.Name]: entry.Properties.Settings } },
        'settings',
      );
    }
    if (value.connections || value.secrets || value.chartRepositories)
      return readInput(configSchema, value, 'settings');
    readInput(declarationSchema, { options: value }, 'resource');
  }

  it.each(inEachPage(({ bodiesIn }) => bodiesIn('yaml')))('in %s passes the schemas (%#)', (_page, body) => {
    expect(() => check(body)).not.toThrow();
  });
});
