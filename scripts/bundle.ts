import { join } from 'node:path';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

/** The Kubernetes client does not declare that its generated API classes have no side effects. We use none of them. */
const shakeGeneratedClients: Plugin = {
  name: 'shake-generated-clients',
  setup(bundler) {
    // Its imports are whole file names. Asking esbuild to resolve each of them takes most of a build's time.
    bundler.onResolve({ filter: /^\..*\.js$/ }, ({ path, importer, resolveDir }) =>
      /@kubernetes[\\/]client-node[\\/]dist/.test(importer)
        ? { path: join(resolveDir, path), sideEffects: false }
        : undefined,
    );
  },
};

/**
 * Drops the interpreter's Lambda client and validator: tasks go to our handlers, and we check definitions ourselves.
 */
const trimInterpreter: Plugin = {
  name: 'trim-interpreter',
  setup(bundler) {
    bundler.onResolve({ filter: /^(@aws-sdk\/(client-lambda|credential-providers)|asl-validator)$/ }, (asked) =>
      asked.importer.includes(join('node_modules', 'aws-local-stepfunctions'))
        ? { path: asked.path, namespace: 'unused' }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
  },
};

const options = {
  metafile: true,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'warning',
  plugins: [shakeGeneratedClients, trimInterpreter],
  // CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: "import{createRequire as __require_from}from'node:module';const require=__require_from(import.meta.url);",
  },
} satisfies BuildOptions;

export async function bundleFunction(name: string): Promise<Metafile> {
  const { metafile } = await build({
    ...options,
    entryPoints: { index: `functions/${name}.ts` },
    outdir: `dist/functions/${name}`,
    outExtension: { '.js': '.mjs' },
  });
  return metafile;
}

export async function bundleCommand(): Promise<Metafile> {
  const { metafile } = await build({
    ...options,
    entryPoints: { davit: 'cli/davit.ts', 'lambda-worker': 'infra/local/lambda-worker.ts' },
    outdir: 'dist/cli',
    external: Object.keys(manifest.dependencies),
  });
  return metafile;
}

/** Bundles a library as CommonJS, which both CommonJS and ES module apps can import. */
export async function bundleLibrary(name: string, entry: string): Promise<Metafile> {
  const { metafile } = await build({
    ...options,
    entryPoints: [`${entry}.ts`],
    outfile: `dist/${name}/index.js`,
    format: 'cjs',
    splitting: false,
    external: Object.keys(manifest.peerDependencies),
    define: { 'import.meta.url': '__module_url' },
    banner: { js: "'use strict';const __module_url=require('node:url').pathToFileURL(__filename).href;" },
  });
  return metafile;
}

/** The console's page: one script, one style sheet and the icon. */
export async function bundlePage(): Promise<Metafile> {
  const { metafile } = await build({
    metafile: true,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    logLevel: 'warning',
    entryPoints: [
      { in: 'console/page/main.tsx', out: 'page' },
      { in: 'console/page/styles/page.css', out: 'page' },
      { in: 'console/page/icon.svg', out: 'icon' },
    ],
    loader: { '.svg': 'copy' },
    outdir: 'dist/console',
  });
  return metafile;
}
