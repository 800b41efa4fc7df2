import type { Command } from 'commander';
import type { Client } from '../../sdk/client.ts';
import { type CommandContext, connected, type Limited, limitOption } from '../context.ts';
import { EXIT, usage } from '../failure.ts';
import { count, parseJson, readText, time } from '../inputs.ts';
import { fields, printableJson, remark, table } from '../output.ts';

const SHOWN_ONCE = 'The API key is shown only now.';
const USERS_PER_CALL = 1000;

type Body<Method extends (...args: never[]) => unknown, At extends number = 0> = NonNullable<Parameters<Method>[At]>;
type TenantFlags = Body<Client['tenants']['change'], 1> & { phoneRegion?: string };

const tenantOptions = (command: Command) =>
  command
    .option('--name <name>', 'a label for people')
    .option('--phone-region <country>', 'where phone numbers with no country code are, such as CN')
    .option('--locale <tag>', 'for users who have none')
    .option('--timezone <zone>', 'for users who have none')
    .option('--sources <sources...>', 'the EventBridge sources that may send as it; by default its id')
    .option('--identities <identities...>', 'the SES domains or addresses that it may send as, and "sns"');
const settingsOf = ({ phoneRegion, ...rest }: TenantFlags) => ({ ...rest, region: phoneRegion });

export function addTenants(program: Command): void {
  const tenants = program.command('tenants').description('create, list, change and remove tenants (operator)');
  tenantOptions(tenants.command('create <id>').description('create a tenant and its first API key')).action(
    connected(async ({ client, print, json }, id: string, options: TenantFlags) => {
      print(await client.tenants.create({ id, ...settingsOf(options) }));
      if (!json) remark(SHOWN_ONCE);
    }),
  );
  tenants
    .command('list')
    .description('list the tenants')
    .addOption(limitOption())
    .action(
      connected(({ client, printList }, { limit }: Limited) =>
        printList(client.tenants.list(), limit, ['id', 'name', 'sources', 'createdAt']),
      ),
    );
  tenants
    .command('show <id>')
    .description("print a tenant's settings")
    .action(connected(async ({ client, print }, id: string) => print(await client.tenants.get(id))));
  tenantOptions(tenants.command('change <id>').description("change a tenant's settings")).action(
    connected(async ({ client, print }, id: string, options: TenantFlags) =>
      print(await client.tenants.change(id, settingsOf(options))),
    ),
  );
  tenants
    .command('remove <id>')
    .description('shut a tenant out at once, and delete all that it has')
    .requiredOption('--confirm <id>', "the tenant's id again, since this cannot be undone")
    .option('--archives <what>', "keep or delete its closed notices' archives; keep by default")
    .action(
      connected(
        async (
          { client, print },
          id: string,
          { confirm, archives }: { confirm: string; archives?: 'keep' | 'delete' },
        ) => {
          if (confirm !== id) throw usage(`--confirm must be ${id}.`);
          print(await client.tenants.remove(id, { archives }));
        },
      ),
    );
}

export function addKeys(program: Command): void {
  const keys = program.command('keys').description("create, rotate and revoke a tenant's API keys");
  keys
    .command('create')
    .description('create a key')
    .option('--name <name>', 'a label for people')
    .option('--scopes <scopes...>', 'send, read or admin; admin by default')
    .option('--expires-at <time>', 'an RFC 3339 time, or a distance such as +90d', time)
    .action(
      connected(async ({ client, print, json }, options: Body<Client['keys']['create']>) => {
        print(await client.keys.create(options));
        if (!json) remark(SHOWN_ONCE);
      }),
    );
  keys
    .command('list')
    .description('list the live keys')
    .action(
      connected(({ client, printList }) =>
        printList(client.keys.list(), Infinity, ['id', 'name', 'scopes', 'createdAt', 'expiresAt']),
      ),
    );
  keys
    .command('rotate <id>')
    .description('replace a key with one of the same scopes and lifetime')
    .option('--grace-seconds <n>', 'how long the old key goes on working; a day by default', count)
    .option('--expires-at <time>', 'when the new key ends: an RFC 3339 time, or a distance such as +90d', time)
    .action(
      connected(async ({ client, print }, id: string, options: { graceSeconds?: number; expiresAt?: string }) =>
        print(await client.keys.rotate(id, options)),
      ),
    );
  keys
    .command('revoke <id>')
    .description('end a key at once')
    .action(
      connected(async ({ client, print }, id: string) => {
        await client.keys.revoke(id);
        print({ revoked: id });
      }),
    );
}

async function showUser({ client, print }: CommandContext, id: string) {
  const [user] = await client.users.list({ id }).all();
  if (!user) {
    const erasure = await client.users.erasure({ user: id });
    process.exitCode = EXIT.failed;
    return print(
      { id, found: false, ...erasure },
      erasure.erasing ? 'This user is being erased.' : 'There is no such user.',
    );
  }
  const suppressions = await client.suppressions.list({ user: id }).all();
  const causes = suppressions.flatMap(({ channel, address, shared, causes }) =>
    causes.map((cause) => ({ channel, address, ...cause, heldBy: shared ? 'operator' : 'tenant' })),
  );
  const listed = table(causes, ['channel', 'address', 'reason', 'scope', 'heldBy']);
  print({ ...user, suppressions }, `${fields(user)}\n\nSuppressions\n${listed}`);
}

export function addUsers(program: Command): void {
  type UserChangeBody = Body<Client['users']['save']>['users'][number];
  const users = program.command('users').description('save, find, export and erase users, and issue inbox tokens');
  users
    .command('save [id]')
    .description('create or change one user, or those in a file')
    .option('--file <path>', 'a JSON list of users; - is the standard input')
    .option('--email <address>')
    .option('--phone <number>')
    .option('--locale <tag>')
    .option('--timezone <zone>')
    .action(
      connected(async ({ client, print }, id: string | undefined, { file, ...user }: { file?: string }) => {
        if (!id === !file) throw usage("Give either a user's id or --file.");
        const given = file
          ? parseJson<UserChangeBody[] & { users?: UserChangeBody[] }>(readText(file), file)
          : [{ id, ...user } as UserChangeBody];
        const all = (given as { users?: UserChangeBody[] } | null)?.users ?? given;
        if (!Array.isArray(all)) throw usage(`${file}: must hold a list of users`);
        const total = { saved: 0, rejected: [] as { index: number; id: string; reason: string }[] };
        for (let start = 0; start < all.length; start += USERS_PER_CALL) {
          const batch = all.slice(start, start + USERS_PER_CALL);
          const { saved, rejected } = await client.users.save({ users: batch }).catch((error: Error) => {
            if (start) error.message += ` (counting from user ${start}; ${total.saved} earlier ones were saved)`;
            throw error;
          });
          total.saved += saved;
          total.rejected.push(...rejected.map((each) => ({ ...each, index: start + each.index })));
        }
        print(
          total,
          [
            `Saved ${total.saved}.`,
            ...total.rejected.map(({ index, id, reason }) => `Rejected ${id || `user ${index}`}: ${reason}`),
          ].join('\n'),
        );
        if (total.rejected.length) process.exitCode = EXIT.failed;
      }),
    );
  users
    .command('list [id]')
    .description('list users, or find them by id, email or phone')
    .option('--email <address>')
    .option('--phone <number>')
    .addOption(limitOption())
    .action(
      connected(({ client, printList }, id: string | undefined, { limit, ...address }: Limited) =>
        printList(client.users.list({ id, ...address }), limit, ['id', 'email', 'phone', 'locale', 'active']),
      ),
    );
  users
    .command('show <id>')
    .description('print a user, with the suppressions that stop sends to them')
    .action(connected(showUser));
  users
    .command('export <id>')
    .description('print all that is held about a user, as JSON')
    .action(
      connected(async ({ client }, user: string) => {
        const items = await client.users.export({ user }).all();
        console.log(printableJson(JSON.stringify({ items }, null, 2)));
        if (!items.length) remark('Nothing is held under this id. Check that it is not mistyped.');
      }),
    );
  users
    .command('erase <id>')
    .description('shut a user out at once, and erase their data for good')
    .requiredOption('--confirm <id>', "the user's id again, since this cannot be undone")
    .action(
      connected(async ({ client, print }, user: string, { confirm }: { confirm: string }) => {
        if (confirm !== user) throw usage(`--confirm must be ${user}.`);
        const [found] = await client.users.list({ id: user }).all();
        print(await client.users.erase({ user }));
        if (!found)
          remark('No user has this id, so only what is left under it is erased. Check that it is not mistyped.');
      }),
    );
  users
    .command('token <id>')
    .description("print a token for a user's inbox")
    .option('--ttl-seconds <n>', 'how long it lasts; an hour by default', count)
    .action(
      connected(async ({ client, print }, user: string, options: { ttlSeconds?: number }) => {
        const issued = await client.token({ user, ...options });
        print(issued, issued.token);
      }),
    );
}
