import { domainToASCII } from 'node:url';
import * as z from 'zod';
import { invalid } from '../../platform/problem.ts';
import { typed } from '../typed-text.ts';

/**
 * One address, as in `Name <a@example.com>`, `mailto:a@example.com` or on its own. The part before @ keeps its case.
 */
export function readEmail(text: string): string {
  const plain = typed(text);
  const bare = (/^[^<>@]*<([^<>]*)>$/.exec(plain)?.[1] ?? plain).trim().replace(/^mailto:/i, '');
  const [, local, domain = ''] = /^([^@]+)@([^@/?#%\\\s]+)$/.exec(bare) ?? [];
  const address = `${local}@${domainToASCII(domain)}`;
  const dotted = local && !/^\.|\.$|\.\./.test(local) && /\.[a-z][a-z\d-]+$/.test(address);
  if (dotted && address.length <= 254 && z.regexes.html5Email.test(address)) return address;
  throw invalid(`email: ${JSON.stringify(text)} is not one valid address`);
}
