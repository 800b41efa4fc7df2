import type * as z from 'zod';
import type { PartSummary } from '../../../lambdas/contract/parts.ts';
import { ALL_TENANTS } from '../../../lambdas/contract/vocabulary.ts';
import { linkTo } from '../location.ts';
import { Badge } from '../parts/badge.tsx';
import { NewLink } from '../parts/button.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { session } from '../session.ts';
import { t } from '../words/translate.ts';

type ListedPart = z.output<typeof PartSummary>;

function Owner({ builtIn, shared }: ListedPart) {
  if (builtIn) return <Badge>{t('Built in')}</Badge>;
  if (session?.tenant === ALL_TENANTS) return <Badge tone="info">{t('Shared with all tenants')}</Badge>;
  return shared ? <Badge tone="info">{t("The operator's")}</Badge> : <Badge tone="good">{t("This tenant's")}</Badge>;
}

interface PartListProps {
  collection: 'layouts' | 'partials';
  title: string;
  hint: string;
  create: string;
}

const PartList = ({ collection, title, hint, create }: PartListProps) => (
  <Page title={title} hint={hint} actions={<NewLink href={`#/${collection}?new`}>{create}</NewLink>}>
    <Card>
      <PagedTable<ListedPart>
        label={title}
        path={`/v1/${collection}`}
        columns={[
          [t('Name'), ({ name }) => <a href={linkTo(collection, name)}>{name}</a>],
          [t('Owner'), (part) => <Owner {...part} />],
          [t('Updated'), ({ updatedAt }) => when(updatedAt)],
        ]}
        // There is always the built-in layout.
        empty={
          <Empty
            icon="braces"
            title={t('No partials yet')}
            hint={t('Write a signature or a table of order lines once, and use it in any template.')}
          />
        }
      />
    </Card>
  </Page>
);

export const Layouts = () => (
  <PartList
    collection="layouts"
    title={t('Layouts')}
    hint={t('A layout is the frame around an email. One edit reaches every later send.')}
    create={t('New layout')}
  />
);

export const Partials = () => (
  <PartList
    collection="partials"
    title={t('Partials')}
    hint={t('A partial is a piece of template that scenes and layouts share.')}
    create={t('New partial')}
  />
);
