// A dynamic import of the package itself would keep all of its generated clients in the bundle.
export { KubeConfig } from '@kubernetes/client-node';
