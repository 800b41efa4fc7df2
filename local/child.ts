import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import manifest from '../package.json' with { type: 'json' };

const VERSION = manifest.devDependencies.node.replace(/^\D/, '');
const MAJOR = Number.parseInt(VERSION, 10);

/**
 * The runtime needs the Node that Lambda has. On an older one, npm fetches it into its own cache. As a dependency it
 * would land in the project's `node_modules/.bin`, and replace the Node that the project's own scripts run on.
 */
async function findNode(): Promise<string> {
  if (Number.parseInt(process.versions.node, 10) >= MAJOR) return process.execPath;
  const { platform, arch } = process;
  const system = platform === 'win32' ? 'win' : platform === 'darwin' && arch === 'arm64' ? 'bin-darwin' : platform;
  const name = `node-${system}-${arch}@${VERSION}`;
  console.error(`This is Node ${process.versions.node}, so the local stack runs on ${name}, which npm fetches once.`);
  const args = ['exec', '--yes', '--prefer-offline', `--package=${name}`, '--', 'node', '-p', 'process.execPath'];
  try {
    const { stdout } = await promisify(execFile)('npm', args, { shell: platform === 'win32' });
    if (stdout.trim() !== process.execPath) return stdout.trim();
    throw new Error('npm did not install it.');
  } catch (cause) {
    const why = (cause as { stderr?: string }).stderr?.trim() || (cause as Error).message;
    throw new Error(`The local stack needs Node ${MAJOR} or newer. Install that, or mend what stopped npm:\n${why}`);
  }
}

/** Runs a module of this folder in a process of its own, which ends when this one does. */
export async function runChild(name: 'start' | 'testing-host', env: NodeJS.ProcessEnv = {}): Promise<ChildProcess> {
  const script = fileURLToPath(new URL(name + extname(import.meta.url), import.meta.url));
  return spawn(await findNode(), [script], {
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, ...env, AWS_EC2_METADATA_DISABLED: 'true' },
  });
}
