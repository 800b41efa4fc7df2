import { main } from '../clients/cli/program.ts';
import { addDev } from '../local/dev.ts';

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', () => process.exit());
await main(process.argv, addDev);
