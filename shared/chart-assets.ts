// How the custom resource, which may import no provider, reaches the packing of charts.
export { chartInAsset } from './providers/helm/asset.ts';
