import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { t } from '../words/translate.ts';

const ASKS_FOR_SCHEME = /\(\s*prefers-color-scheme\s*:\s*(dark|light)\s*\)/gi;
export const hasDarkStyles = (html: string) => html.search(ASKS_FOR_SCHEME) >= 0;

/** A frame follows the reader's own colour scheme, so the email's questions about it are answered for it. */
function answerScheme(page: Document, dark: boolean) {
  const [always, never] = ['(min-width: 0px)', '(max-width: 0px)'];
  const answered = (css: string) =>
    css.replace(ASKS_FOR_SCHEME, (_, scheme: string) => ((scheme.toLowerCase() === 'dark') === dark ? always : never));
  for (const style of page.querySelectorAll('style')) {
    style.textContent = answered(style.textContent);
    style.media = answered(style.media);
  }
}

/**
 * A `srcdoc` frame would inherit the console's policy and lose the email's styles. This one loads a blank page with a
 * policy of its own. Both that policy and the sandbox forbid scripts, which is what makes `allow-same-origin` safe.
 * The email is laid out at `width`, and drawn smaller where that does not fit.
 */
export function EmailFrame({ html, width, dark }: { html: string; width: number; dark: boolean }) {
  const [page, setPage] = useState<Document | null>(null);
  const [room, setRoom] = useState(width);
  const holder = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry?.contentRect.width || width));
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    page?.addEventListener('click', (event) => event.preventDefault());
  }, [page]);
  useEffect(() => {
    if (!page) return;
    const root = page.documentElement;
    root.innerHTML = html;
    // The root's own attributes are lost on the way in.
    root.dir = /<html[^>]*\sdir="?(rtl)/i.exec(html)?.[1] ?? 'ltr';
    root.lang = /<html[^>]*\slang="?([\w-]+)/i.exec(html)?.[1] ?? '';
    // What a mail client gives an email that chooses no font.
    root.style.font = '14px/1.5 Arial, sans-serif';
    root.style.colorScheme = dark && hasDarkStyles(html) ? 'dark' : 'light';
    answerScheme(page, dark);
  }, [page, html, dark]);

  return (
    <div class="email-frame" ref={holder} style={{ '--width': `${width}px`, '--scale': Math.min(1, room / width) }}>
      <iframe
        title={t('Email preview')}
        src="/console/email-frame.html"
        sandbox="allow-same-origin"
        onLoad={({ currentTarget }) => setPage(currentTarget.contentDocument)}
      />
    </div>
  );
}
