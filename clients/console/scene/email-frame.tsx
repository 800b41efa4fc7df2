import { useEffect, useState } from 'preact/hooks';
import { t } from '../words/translate.ts';

/**
 * A `srcdoc` frame would inherit the console's policy and lose the email's styles. This one loads a blank page with a
 * policy of its own. Both that policy and the sandbox forbid scripts, which is what makes `allow-same-origin` safe.
 */
export function EmailFrame({ html }: { html: string }) {
  const [page, setPage] = useState<Document | null>(null);
  useEffect(() => {
    page?.addEventListener('click', (event) => event.preventDefault());
  }, [page]);
  useEffect(() => {
    if (!page) return;
    page.documentElement.innerHTML = html;
    // What a mail client gives an email that chooses no font.
    page.documentElement.style.font = '14px/1.5 Arial, sans-serif';
  }, [page, html]);
  return (
    <iframe
      title={t('Email preview')}
      src="/console/email-frame.html"
      sandbox="allow-same-origin"
      onLoad={({ currentTarget }) => setPage(currentTarget.contentDocument)}
    />
  );
}
