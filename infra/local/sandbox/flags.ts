import { join } from 'node:path';
import type { Credentials } from './credentials.ts';
import type { Ports } from './ports.ts';

export interface Layout {
  stateDir: string;
  kubeconfig: string;
  credentials: Credentials;
  ports: Ports;
}

export const etcdDir = (stateDir: string) => join(stateDir, 'etcd');

export const loopbackUrl = (port: number) => `https://127.0.0.1:${port}`;

export function etcdFlags({ stateDir, credentials: { path }, ports }: Layout): string[] {
  return flags({
    name: 'sandbox',
    'data-dir': etcdDir(stateDir),
    'listen-client-urls': loopbackUrl(ports.etcdClient),
    'advertise-client-urls': loopbackUrl(ports.etcdClient),
    'client-cert-auth': true,
    'trusted-ca-file': path('etcd-ca.crt'),
    'cert-file': path('etcd.crt'),
    'key-file': path('etcd.key'),
    'listen-peer-urls': loopbackUrl(ports.etcdPeer),
    'initial-advertise-peer-urls': loopbackUrl(ports.etcdPeer),
    'initial-cluster': `sandbox=${loopbackUrl(ports.etcdPeer)}`,
    'peer-client-cert-auth': true,
    'peer-trusted-ca-file': path('etcd-ca.crt'),
    'peer-cert-file': path('etcd.crt'),
    'peer-key-file': path('etcd.key'),
    'enable-grpc-gateway': false,
    // Even a lone member waits out an election timeout before it serves.
    'heartbeat-interval': 20,
    'election-timeout': 200,
  });
}

export function apiserverFlags({ credentials: { path }, ports }: Layout): string[] {
  return flags({
    'etcd-servers': loopbackUrl(ports.etcdClient),
    'etcd-cafile': path('etcd-ca.crt'),
    'etcd-certfile': path('etcd.crt'),
    'etcd-keyfile': path('etcd.key'),
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': ports.api,
    'tls-cert-file': path('apiserver.crt'),
    'tls-private-key-file': path('apiserver.key'),
    'anonymous-auth': false,
    'token-auth-file': path('tokens.csv'),
    'authorization-mode': 'RBAC',
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': path('service-account.key'),
    'service-account-signing-key-file': path('service-account.key'),
    'service-cluster-ip-range': '10.96.0.0/16',
    'allow-privileged': true,
    // Endpoints may not hold a loopback address.
    'endpoint-reconciler-type': 'none',
    // Webhooks are then looked up by endpoint, and fail at once instead of dialling a cluster IP on the real network.
    'enable-aggregator-routing': true,
  });
}

export function controllerManagerFlags({ stateDir, kubeconfig, credentials: { path } }: Layout): string[] {
  return flags({
    kubeconfig,
    'secure-port': 0,
    'leader-elect': false,
    'root-ca-file': path('apiserver-ca.crt'),
    'service-account-private-key-file': path('service-account.key'),
    'kube-api-qps': 500,
    'kube-api-burst': 1000,
    // The controller manager creates this folder, by default under /usr.
    'flex-volume-plugin-dir': join(stateDir, 'volume-plugins'),
  });
}

function flags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}
