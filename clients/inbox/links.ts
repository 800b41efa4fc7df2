/** Anchor attributes for a link that is safe to open, and else nothing. Other sites open in a new tab. */
export function anchorFor(link?: string) {
  if (!link) return;
  try {
    // The browser's own parser, so that the scheme checked is the scheme followed.
    const { href, protocol, origin } = new URL(link, document.baseURI);
    if (/^(mailto|tel):/.test(protocol) || (origin === location.origin && /^https?:/.test(protocol))) return { href };
    if (/^https?:/.test(protocol)) return { href, target: '_blank', rel: 'noreferrer' };
  } catch {}
}

/** Whether an anchor leads to a page of this site, and not to another site or to a mail program. */
export const isOnSite = (anchor: HTMLAnchorElement | null) => anchor?.origin === location.origin;
