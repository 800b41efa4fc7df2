import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { apiClient, putEvent } from '../../local/client.ts';
import type { Command, Setup } from './setup.ts';

export type World = ReturnType<typeof createWorld>;
export type Api = ReturnType<World['as']>;

const TRIES = 60;
const { PATH, NODE_COMPILE_CACHE } = process.env;

class Killed extends Error {}

/** Belfry as its callers see it: a service that may fail any call, and comes back after it is killed. */
export function createWorld(setup: Setup) {
  let storming = false;
  let closed = false;
  let life = start();

  function start() {
    const child = fork(join(import.meta.dirname, 'host.ts'), [JSON.stringify({ ...setup, storming })], {
      execArgv: [],
      env: { PATH, NODE_COMPILE_CACHE, AWS_EC2_METADATA_DISABLED: 'true' },
    });
    const waiting = new Map<unknown, PromiseWithResolvers<unknown>>();
    const exited = once(child, 'exit').then(([code, signal]) => {
      const killed = signal === 'SIGKILL' && !closed;
      if (killed) life = start();
      return killed ? new Killed() : new Error(`The runtime ended with ${signal ?? code}`);
    });
    child.on('message', ({ id, result, error }) => {
      if (error) waiting.get(id).reject(new Error(error));
      else waiting.get(id).resolve(result);
    });
    function answerTo(id: unknown) {
      waiting.set(id, Promise.withResolvers());
      return Promise.race([waiting.get(id).promise, exited.then((error) => Promise.reject(error))]);
    }
    const ready = answerTo('ready');
    ready.catch(() => undefined);
    async function command(name: string, args: unknown[]) {
      await ready;
      const id = waiting.size;
      // A send to a process that has just died fails, and its exit says so.
      child.send({ id, name, args }, () => undefined);
      return answerTo(id);
    }
    return { child, exited, ready, command };
  }

  async function acrossKills<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof Killed)) throw error;
      }
    }
  }

  const addresses = () => acrossKills(() => life.ready);
  const command = (name: Command, ...args: unknown[]) => acrossKills(() => life.command(name, args));

  /** Repeats a call until it is answered, as a careful caller does. */
  async function insist<T>(call: (addresses) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      const current = await addresses();
      try {
        return await call(current);
      } catch (error) {
        if (tries === TRIES) throw error;
        await sleep(10 * tries);
      }
    }
  }

  function as(credential: string) {
    const api = (method: string, path: string, body?: unknown, headers?: object) =>
      insist(async (current) => {
        const answer = await apiClient(current, credential)(method, path, body, headers);
        if (answer.status < 500 && answer.status !== 429) return answer;
        throw new Error(`${method} ${path} keeps answering ${answer.status}`);
      });

    async function ok(...args: Parameters<typeof api>) {
      const { status, body } = await api(...args);
      if (status >= 300) throw new Error(`${args[0]} ${args[1]} answered ${status}: ${JSON.stringify(body)}`);
      return body;
    }

    /** The items of every page. */
    async function list(path: string, query: object = {}) {
      const items = [];
      let cursor: string | undefined;
      do {
        const page = await ok(
          'GET',
          `${path}?${new URLSearchParams({ limit: '100', ...query, ...(cursor && { cursor }) })}`,
        );
        items.push(...page.items);
        cursor = page.cursor;
      } while (cursor);
      return items;
    }
    return Object.assign(api, { ok, list });
  }

  return {
    addresses,
    command,
    as,
    putEvent: (source: string, type: string, detail: object) =>
      insist((current) => putEvent(current, source, type, detail)),
    storm(on: boolean) {
      storming = on;
      return command('storm', on);
    },
    async close() {
      closed = true;
      life.child.kill('SIGKILL');
      await life.exited;
    },
  };
}
