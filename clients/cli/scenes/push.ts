// The API checks each save against what is live. So a push tries what was refused again while anything else gets through.
import pMap from 'p-map';
import type { Client } from '../../sdk/client.ts';
import { BelfryError } from '../../sdk/error.ts';
import type { CommandContext } from '../context.ts';
import { EXIT, usage } from '../failure.ts';
import { columns } from '../output.ts';
import { AT_ONCE, compare, type Difference, FILES, type InFolder, KINDS, requireFolder } from './compare.ts';

interface PushOutcome {
  result: 'created' | 'updated' | 'deleted' | 'kept' | 'refused';
  reason?: string;
  /** The API's code for a refusal. */
  error?: string;
  newVariables?: string[];
  /** For a layout or a partial: the scenes that now need more. */
  scenes?: { tenant: string; code: string; newVariables: string[] }[];
}

interface PushStep extends Difference {
  outcome?: PushOutcome;
}

const CONFLICT = 'version_conflict';
/** The refusals of a layout or a partial that another file can mend. */
const DEPENDENT = ['breaks_scene', 'unknown_partial'];

const isRefused = ({ outcome }: PushStep) => outcome?.result === 'refused';
const isPart = ({ kind }: PushStep) => kind !== 'scenes';

async function save(client: Client, step: PushStep, more?: object): Promise<PushOutcome> {
  const result = step.saved ? 'updated' : 'created';
  const [body, options] = [{ ...step.local, ...more } as never, { ifMatch: step.version ?? null }];
  if (step.kind === 'scenes')
    return { result, newVariables: (await client.scenes.save(step.name, body, options)).newVariables };
  const { scenes, complete } = await client[step.kind].save(step.name, body, options);
  const reason = complete ? undefined : 'there was no time to try every scene that uses it';
  return { result, reason, scenes: scenes.filter(({ newVariables }) => newVariables.length) };
}

async function remove(client: Client, { kind, name, version }: PushStep): Promise<PushOutcome> {
  await client[kind].delete(name, { ifMatch: version });
  return { result: 'deleted' };
}

async function attempt(client: Client, step: PushStep, more?: object): Promise<void> {
  step.outcome = await (step.local ? save(client, step, more) : remove(client, step)).catch((error) => {
    if (!(error instanceof BelfryError) || ![400, 409, 412, 413, 422].includes(error.status ?? 0)) throw error;
    const advice = error.code === CONFLICT ? ' `belfry scenes diff` shows how.' : '';
    return {
      result: 'refused' as const,
      error: error.code,
      reason: `${step.path ? `${step.path}: ` : ''}${error.message}${advice}`,
    };
  });
}

/** Scenes do not depend on each other. Parts do, so they go one at a time. */
async function inRounds(client: Client, steps: PushStep[]): Promise<void> {
  for (const [, group] of Object.entries(byKind(steps))) {
    await pMap(group, (step) => attempt(client, step), group.some(isPart) ? { concurrency: 1 } : AT_ONCE);
  }
  const again = steps.filter((step) => isRefused(step) && step.outcome?.error !== CONFLICT);
  if (steps.some(isPart) && again.length && !steps.every(isRefused)) await inRounds(client, again);
}

const byKind = (steps: PushStep[]) =>
  Object.fromEntries(steps.map(({ kind }) => [kind, steps.filter((step) => step.kind === kind)]));

/**
 * Some files fit only each other, as when a layout and its scenes' examples rename a field. The API then checks them as
 * a whole before it saves the first, so a fault in any of them changes nothing.
 */
async function together(client: Client, stuck: PushStep[], deletions: PushStep[]): Promise<void> {
  const parts = stuck.filter(isPart);
  const isMendable = (step: PushStep) =>
    isPart(step) ? DEPENDENT.includes(step.outcome?.error ?? '') : step.outcome?.error !== CONFLICT;
  const all = [...stuck, ...deletions.filter((step) => !isPart(step))];
  if (!parts.length || all.length < 2 || !stuck.every(isMendable)) return;
  const checkWith = Object.fromEntries(
    Object.entries(byKind(all)).map(([kind, group]) => [
      kind,
      Object.fromEntries(group.map(({ name, local }) => [name, local ?? null])),
    ]),
  );
  for (const part of parts) {
    await attempt(client, part, { checkWith });
    if (isRefused(part)) return;
  }
  await inRounds(
    client,
    stuck.filter((step) => !isPart(step)),
  );
}

function remarkOn({ reason, newVariables = [], scenes = [] }: PushOutcome, withTenants: boolean): string {
  const needs = scenes.map(({ tenant, code, newVariables }) => ({
    who: withTenants && tenant !== '*' ? `${tenant}'s ${code} ` : `${code} `,
    newVariables,
  }));
  const lines = [{ who: '', newVariables }, ...needs].map(
    ({ who, newVariables }) => newVariables.length > 0 && `${who}now needs ${newVariables.join(', ')}`,
  );
  return [reason, ...lines].filter(Boolean).join('; ');
}

export async function push(context: CommandContext, codes: string[], options: InFolder & { prune?: true }) {
  requireFolder(options);
  const { client, target, print } = context;
  const differences: PushStep[] = await compare(context, options, codes);
  const saves = differences.filter(({ local }) => local);
  const deletions = differences.filter(({ local }) => !local).reverse();
  const atRisk = deletions.every(isPart) ? KINDS : (['scenes'] as const);
  if (options.prune && atRisk.every((kind) => !FILES[kind].files(options.dir).size))
    throw usage(`${options.dir} has no scenes, so --prune would delete them all.`);

  try {
    await inRounds(client, saves);
    await together(client, saves.filter(isRefused), options.prune ? deletions : []);
    // A renamed scene whose new file was refused must not lose its old self.
    if (options.prune && !saves.some(isRefused)) await inRounds(client, deletions);
    const reason = options.prune ? 'nothing is pruned after a refusal' : 'it has no file; see --prune';
    for (const step of deletions) step.outcome ??= { result: 'kept', reason };
    if (differences.some(isRefused)) process.exitCode = EXIT.failed;
  } finally {
    // Even if the stack stops answering, what was saved is told, since a second push would not repeat `newVariables`.
    const items = [...saves, ...deletions].flatMap(({ code, outcome }) => (outcome ? { code, ...outcome } : []));
    const rows = items.map((item) => [item.code, item.result, remarkOn(item, target.tenant === '*')]);
    if (items.length || !differences.length) print({ items }, columns(rows) || 'Nothing to push.');
  }
}
