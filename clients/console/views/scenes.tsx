import type * as z from 'zod';
import type { SceneSummary } from '../../../lambdas/contract/scenes.ts';
import { linkTo } from '../location.ts';
import { Badge, Badges } from '../parts/badge.tsx';
import { NewLink } from '../parts/button.tsx';
import { Card, Page, when } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { PagedTable } from '../parts/table.tsx';
import { term } from '../words/terms.ts';
import { t } from '../words/translate.ts';

export const Scenes = () => (
  <Page
    title={t('Scenes')}
    hint={t('A scene is a kind of message, with its lane, channels and templates.')}
    actions={<NewLink href="#/scenes?new">{t('New scene')}</NewLink>}
  >
    <Card>
      <PagedTable<z.output<typeof SceneSummary>>
        label={t('Scenes')}
        path="/v1/scenes"
        columns={[
          [
            t('Scene'),
            ({ code, shared }) => (
              <>
                <a href={linkTo('scenes', code)}>{code}</a> {shared && <Badge tone="info">{t('Shared')}</Badge>}
              </>
            ),
          ],
          [t('Lane'), ({ lane }) => term(lane)],
          [t('Category'), ({ category }) => category],
          [t('Channels'), ({ channels }) => <Badges of={channels.map(term)} />],
          [t('Updated'), ({ updatedAt }) => when(updatedAt)],
        ]}
        empty={
          <Empty
            icon="layers"
            title={t('No scenes yet')}
            hint={t('Create one, such as order:paid, then send it from your servers.')}
          />
        }
      />
    </Card>
  </Page>
);
