// Only pure functions are called here, so no address in this file is resolved or dialled.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isPublicAddress, refusalOf } from '../../shared/providers/helm/sources/addresses.ts';
import { ecrRegistryOf } from '../../shared/providers/helm/sources/ecr.ts';
import { entryFor, registryEntryFor } from '../../shared/providers/helm/sources/entries.ts';
import { listing } from '../support/chart-fetching.ts';

const words = (text: string) => text.trim().split(/\s+/);

describe('an address', () => {
  it.each(
    words(`1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
      2606:4700::1111 2001:4860::1 2A00:1450::1`),
  )('is public: %s', (address) => expect(isPublicAddress(address)).toBe(true));

  it.each(
    words(`0.0.0.0 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.1
      192.168.1.1 198.19.0.1 203.0.113.1 224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:a00:1
      ::ffff:0:a00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1 2001:db8::1 fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1
      ff02::1 2606:4700::1%eth0 010.0.0.1 1.1 localhost`),
  )('is not public: %s', (address) => expect(isPublicAddress(address)).toBe(false));

  it('is refused in every spelling that a URL allows, if it is private', () => {
    const ranges = [
      [0x0a000000, 2 ** 24],
      [0x7f000000, 2 ** 24],
      [0x64400000, 2 ** 22],
      [0xa9fe0000, 2 ** 16],
      [0xac100000, 2 ** 20],
      [0xc0a80000, 2 ** 16],
    ];
    const property = fc.property(fc.constantFrom(...ranges), fc.nat(), ([first, size], offset) => {
      const number = first + (offset % size);
      const bytes = [24, 16, 8, 0].map((shift) => (number >>> shift) & 255);
      const dotted = bytes.join('.');
      const groups = `${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}`;
      const octal = bytes.map((byte) => `0${byte.toString(8)}`).join('.');
      const v4 = [dotted, `${dotted}.`, number, `0x${number.toString(16)}`, octal, `${bytes[0]}.${number & 0xffffff}`];
      const v6 = [`[::ffff:${dotted}]`, `[::${groups}]`, `[64:ff9b::${groups}]`, `[2002:${groups}::]`];
      for (const host of [...v4, bytes.join('。'), bytes.join('%2e'), ...v6]) {
        expect(refusalOf(new URL(`https://${host}/`)), `${host}`).toBe('is not a public address');
      }
    });
    fc.assert(property, { seed: 1 });
  });

  it('needs TLS even if it is public', () => {
    expect(refusalOf(new URL('http://charts.example.com'))).toBe('does not use TLS');
    expect(refusalOf(new URL('https://charts.example.com'))).toBeUndefined();
    expect(refusalOf(new URL('https://[2606:4700::1111]:8443'))).toBeUndefined();
  });
});

describe('an entry of chartRepositories', () => {
  const scope = listing('https://example.com/team/', 'https://EXAMPLE.com:443/team/deep', 'oci://example.com/oci');

  it.each([
    ['https://example.com/team/index.yaml', 'entry0'],
    ['https://example.com/team/deeper/index.yaml', 'entry0'],
    ['https://example.com/team/group%2Fproject/index.yaml', 'entry0'],
    ['https://example.com/team/deep/index.yaml', 'entry1'],
    ['https://example.com//team/d%65ep/index.yaml', 'entry1'],
    ['https://example.com/teammate/index.yaml', undefined],
    ['https://example.com/team/%2e%2e/index.yaml', undefined],
    ['https://example.com:8443/team/index.yaml', undefined],
    ['https://example.com.example.org/team/index.yaml', undefined],
    ['http://example.com/team/index.yaml', undefined],
    ['https://example.com/oci/index.yaml', undefined],
  ])('for %s is %s', (url, name) => expect(entryFor(new URL(url), scope)?.name).toBe(name));

  it.each(['..%2Fother', '..%5Cother', '..;/other'])('does not cover a path that leaves it by %s', (path) => {
    expect(() => entryFor(new URL(`https://example.com/team/${path}`), scope)).toThrow('hides a "." or ".." segment');
  });

  it('covers a registry on its host and path, and prefers TLS', () => {
    expect(registryEntryFor('example.com:443', 'oci/web', scope)?.name).toBe('entry2');
    expect(registryEntryFor('example.com', 'team/web', scope)?.name).toBe('entry0');
    expect(registryEntryFor('example.com', 'ocitwo/web', scope)).toBeUndefined();
    expect(registryEntryFor('example.com:5000', 'oci/web', scope)).toBeUndefined();
    const both = listing('http://example.com', 'oci://example.com');
    expect(registryEntryFor('example.com', 'web', both)?.name).toBe('entry1');
  });

  it('is the one that allows the resource among equals, and never a shorter one', () => {
    const url = new URL('https://example.com/team/index.yaml');
    const forOthers = { url: 'https://example.com/team', allow: ['bank.*'] };
    expect(entryFor(url, listing(forOthers, { ...forOthers, allow: ['shop.*'] }))?.name).toBe('entry1');
    expect(() => entryFor(url, listing(forOthers, 'https://example.com'))).toThrow(
      'Resource shop.web may not use the chart repository entry0.',
    );
  });
});

it.each([
  ['123456789012.dkr.ecr.eu-west-1.amazonaws.com', { region: 'eu-west-1', fips: false }],
  ['123456789012.dkr.ecr.cn-north-1.amazonaws.com.cn', { region: 'cn-north-1', fips: false }],
  ['123456789012.dkr-ecr-fips.us-east-1.on.aws', { region: 'us-east-1', fips: true }],
  ['123456789012.dkr.ecr.eu-west-1.amazonaws.com.example.com', undefined],
  ['public.ecr.aws', undefined],
])('the private ECR registry at %s is %j', (host, expected) => {
  expect(ecrRegistryOf(host)).toEqual(expected && { account: '123456789012', ...expected });
});
