import { type Command, Option } from 'commander';
import type { TenantJson } from '../../sdk/client.ts';
import { type CommandContext, connected } from '../context.ts';
import { usage } from '../failure.ts';
import { fields } from '../output.ts';

/** By option. `--url` is taken: it names the API. */
const BRAND_FIELDS = { logo: 'logoUrl', color: 'color', website: 'url', address: 'address' };
type BrandFlag = keyof typeof BRAND_FIELDS;
type BrandFlags = Partial<Record<BrandFlag | 'name', string>> & { clear?: BrandFlag[] };

const printBrand = ({ print }: CommandContext, { name, brand = {} }: TenantJson) =>
  print({ name, brand }, fields({ name, ...brand }) || 'None.');

async function change(context: CommandContext, { name, clear = [], ...given }: BrandFlags) {
  const both = clear.find((flag) => flag in given);
  if (both) throw usage(`Give --${both} or clear it, not both.`);
  const changes = [...Object.entries(given), ...clear.map((flag) => [flag, null])];
  if (!changes.length && name === undefined) throw usage('Say what to change with one of the options in --help.');
  const brand = Object.fromEntries(changes.map(([flag, value]) => [BRAND_FIELDS[flag as BrandFlag], value]));
  printBrand(context, await context.client.tenant.change({ name, brand }));
}

export function addBrand(program: Command): void {
  const brand = program.command('brand').description("show and change the brand in a tenant's email");
  brand
    .command('show')
    .description("print the tenant's name and its own brand")
    .action(connected(async (context) => printBrand(context, await context.client.tenant.get())));
  brand
    .command('change')
    .description('change the fields that are given, and keep the rest')
    .option('--name <name>', "the tenant's name")
    .option('--logo <url>', "the logo's address")
    .option('--color <hex>', "such as '#1a73e8'")
    .option('--website <url>', 'where the logo leads')
    .option('--address <text>', 'the postal address, which marketing email must show')
    .addOption(new Option('--clear <fields...>', "the operator's then show").choices(Object.keys(BRAND_FIELDS)))
    .action(connected(change));
}
