import { brandOf } from '../../directory/tenants.ts';
import type { ChannelAdapter } from '../adapter.ts';

/** Gmail clips at about 102 kB, and a provider's tracking can add a little. */
const CLIPPED_FROM = 98_000;

export const previewEmail: NonNullable<ChannelAdapter<'email'>['preview']> = (
  { html, text, templateId },
  { settings, unsubscribeUrl },
) => {
  const bytes = html ? Buffer.byteLength(html) : undefined;
  const body = html || text || '';
  const isWrittenMarketing = unsubscribeUrl && !templateId;
  const checks = [
    bytes !== undefined &&
      bytes > CLIPPED_FROM && {
        code: 'gmail_clips',
        detail: `The HTML is ${Math.round(bytes / 1000)} kB. Gmail clips a message at about 102 kB, which hides its end and any unsubscribe link.`,
      },
    isWrittenMarketing &&
      !body.includes(unsubscribeUrl) && {
        code: 'no_unsubscribe_link',
        detail: 'Marketing email should show {{ unsubscribeUrl }} in its body or its layout.',
      },
    isWrittenMarketing &&
      !brandOf(settings).address && {
        code: 'no_postal_address',
        detail: "Marketing email should show a postal address, and the tenant's brand has none.",
      },
  ];
  const warnings = checks.filter((check) => typeof check === 'object');
  return { bytes, warnings: warnings.length ? warnings : undefined };
};
