import { useErrorBoundary, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type * as z from 'zod';
import type { Page as PageOf } from '../../lambdas/contract/fields.ts';
import type { TenantView } from '../../lambdas/contract/tenants.ts';
import { ALL_TENANTS } from '../../lambdas/contract/vocabulary.ts';
import { get } from './api.ts';
import { hasUnsavedEdits } from './editing/edits.ts';
import { useLoad } from './loading.ts';
import { go, here, linkTo } from './location.ts';
import { AppearanceFields, Brand } from './parts/brand.tsx';
import { Button } from './parts/button.tsx';
import { confirm, Dialogs } from './parts/dialog.tsx';
import { SelectField } from './parts/fields.tsx';
import { Icon } from './parts/icon.tsx';
import { Card, Page } from './parts/layout.tsx';
import { Empty, Fault } from './parts/states.tsx';
import { Toasts } from './parts/toasts.tsx';
import { GROUPS, SECTIONS, type Section } from './sections.ts';
import { actFor, type ConsoleSession, endSession, may, ViewScope } from './session.ts';
import { TenantTable } from './views/tenants.tsx';
import { t } from './words/translate.ts';

const isOpenTo = (session: ConsoleSession, section: Section) =>
  (session.operator || !section.operatorOnly) && (!section.adminOnly || may('admin'));

/** Offers the first hundred tenants. The Tenants view pages through them all. */
function TenantPicker({ tenant }: ConsoleSession) {
  const { data } = useLoad(() => get<PageOf<z.output<typeof TenantView>>>('/v1/tenants', { limit: 100 }));
  const ids = new Set([ALL_TENANTS, ...(data?.items.map(({ id }) => id).sort() ?? []), tenant]);
  function choose(id: string) {
    // What was open belongs to the tenant that is being left.
    if (here().id) go(here().section);
    actFor(id);
  }
  const options = [...ids].map((id) => [id, id === ALL_TENANTS ? t('All tenants (*)') : id] as const);
  return <SelectField unlabelled label={t('Tenant')} value={tenant} onChange={choose} options={options} />;
}

function signOut() {
  if (!hasUnsavedEdits()) return endSession();
  confirm({
    title: t('Sign out and discard your changes?'),
    text: t('You have changes to a scene, a layout or a partial that are not saved.'),
    submit: t('Sign out'),
    danger: true,
    run: async () => endSession(),
  });
}

function View({ session, name }: { session: ConsoleSession; name: string }) {
  const [error, reset] = useErrorBoundary();
  const { id, query } = here();
  const section = SECTIONS.get(name);
  if (error) return <Fault error={error} retry={reset} />;
  if (!section || (id && !section.item)) {
    return (
      <Page title={t('Page not found')}>
        <Empty icon="search" title={t('There is no such page.')} hint={t('Choose a view from the menu.')} />
      </Page>
    );
  }
  if (!isOpenTo(session, section) || ('new' in query && !may(section.writes ?? 'admin'))) {
    return (
      <Page title={t(section.name)}>
        <Empty icon="key" title={t('This key is not allowed to do that.')} hint={t('Choose a view from the menu.')} />
      </Page>
    );
  }
  if (session.tenant === ALL_TENANTS && !section.shared) {
    return (
      <Page title={t(section.name)} hint={t('This view belongs to one tenant. Choose which.')}>
        <Card>
          <TenantTable />
        </Card>
      </Page>
    );
  }
  if (id && section.item) return <section.item id={id} />;
  return 'new' in query && section.create ? <section.create /> : <section.index />;
}

export function Shell({ session }: { session: ConsoleSession }) {
  const { section, id, query } = here();
  const name = section || 'overview';
  const place = JSON.stringify([name, id, 'new' in query]);
  const [menuOpen, setMenuOpen] = useState(false);
  const [main, arrived] = [useRef<HTMLElement>(null), useRef(false)];

  // A new view is announced and read from its top, as a new page would be.
  useLayoutEffect(() => {
    if (arrived.current) main.current?.focus({ preventScroll: true });
    arrived.current = true;
    scrollTo(0, 0);
  }, [place]);

  return (
    <div class="shell">
      <header class={`sidebar ${menuOpen ? 'open' : ''}`}>
        <button type="button" class="button skip" onClick={() => main.current?.focus()}>
          {t('Skip to content')}
        </button>
        <div class="sidebar-top">
          <Brand />
          <span class="tenant-name">{session.tenant}</span>
          <button
            type="button"
            class="button quiet square menu-button"
            aria-label={t('Menu')}
            aria-expanded={menuOpen}
            onClick={() => setMenuOpen(!menuOpen)}
          >
            <Icon name={menuOpen ? 'close' : 'menu'} />
          </button>
        </div>
        <div class="menu">
          {session.operator && <TenantPicker {...session} />}
          <nav aria-label={t('Views')}>
            {GROUPS.map(([heading, sections]) => (
              <ul key={heading} aria-label={t(heading)} data-heading={t(heading)}>
                {Object.entries(sections)
                  .filter(([, each]) => isOpenTo(session, each))
                  .map(([key, each]) => (
                    <li key={key}>
                      <a href={linkTo(key)} aria-current={key === name && 'page'} onClick={() => setMenuOpen(false)}>
                        <Icon name={each.icon} />
                        {t(each.name)}
                      </a>
                    </li>
                  ))}
              </ul>
            ))}
          </nav>
          <div class="menu-foot">
            <AppearanceFields />
            <Button tone="quiet" icon="leave" label={t('Sign out')} onClick={signOut} />
          </div>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <ViewScope.Provider value={SECTIONS.get(name)?.writes ?? 'admin'}>
          <View key={session.tenant + place} session={session} name={name} />
        </ViewScope.Provider>
      </main>
      <Dialogs key={session.tenant} />
      <Toasts />
    </div>
  );
}
