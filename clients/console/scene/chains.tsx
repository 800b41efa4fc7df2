import type { ChannelRoute } from '../../../lambdas/contract/chains.ts';
import { CHANNELS, type Channel } from '../../../lambdas/contract/vocabulary.ts';
import { Button } from '../parts/button.tsx';
import { FormDialog, openDialog } from '../parts/dialog.tsx';
import { type Bound, CheckField, NumberField, useValues } from '../parts/fields.tsx';
import { may } from '../session.ts';
import { term } from '../words/terms.ts';
import { t } from '../words/translate.ts';

function RouteOptions({ value, onChange }: Bound<ChannelRoute>) {
  const [route, bind] = useValues(value);
  const apply = async () =>
    onChange({ ...route, ifUnread: route.ifUnread || undefined, optIn: route.optIn || undefined });
  return (
    <FormDialog title={t('Options for {channel}', { channel: term(route.channel) })} submit={t('Apply')} run={apply}>
      <NumberField label={t('Seconds to wait before sending')} {...bind('afterSeconds')} />
      <NumberField
        label={t('Seconds to wait for a receipt')}
        hint={t('With no receipt by then, the fallback is sent.')}
        {...bind('receiptSeconds')}
      />
      <CheckField label={t('Only if it is still unread in the inbox')} {...bind('ifUnread')} />
      <CheckField label={t('Only to users who switched this channel on')} {...bind('optIn')} />
    </FormDialog>
  );
}

/** A menu rather than a select, which some browsers change on the first arrow key. */
const Adder = ({ label, free, add }: { label: string; free: Channel[]; add(route: ChannelRoute): void }) =>
  free.length && may('admin') ? (
    <details class="adder" key={free.length}>
      <summary>{label}</summary>
      <div class="actions">
        {free.map((channel) => (
          <Button key={channel} icon="plus" onClick={() => add({ channel })}>
            {term(channel)}
          </Button>
        ))}
      </div>
    </details>
  ) : null;

export function Chains({ value: chains, onChange }: Bound<ChannelRoute[][]>) {
  const used = chains.flat();
  const free = CHANNELS.filter((channel) => !used.some((route) => route.channel === channel));
  const swap = (route: ChannelRoute, next: ChannelRoute[]) =>
    onChange(
      chains.map((chain) => chain.flatMap((each) => (each === route ? next : each))).filter(({ length }) => length),
    );

  const chip = (route: ChannelRoute) => {
    const channel = term(route.channel);
    const tuned = route.afterSeconds || route.receiptSeconds || route.ifUnread || route.optIn;
    return (
      <span class={`chip ${tuned ? 'tuned' : ''}`}>
        {channel}
        {route.channel !== 'in_app' && (
          <Button
            tone="quiet"
            icon="sliders"
            label={t('Options for {channel}', { channel })}
            onClick={() => openDialog(<RouteOptions value={route} onChange={(next) => swap(route, [next])} />)}
          />
        )}
        <Button
          needs="admin"
          tone="quiet"
          icon="close"
          label={t('Remove {name}', { name: channel })}
          disabled={used.length === 1}
          onClick={() => swap(route, [])}
        />
      </span>
    );
  };

  return (
    <ul class="chains">
      {chains.map((chain, index) => (
        <li key={chain[0]?.channel}>
          {chain.map((route, position) => (
            <span key={route.channel} class="actions">
              {position > 0 && <span class="muted">{t('or else')}</span>}
              {chip(route)}
            </span>
          ))}
          {/* The inbox cannot fail, so nothing falls back from it. */}
          {chain.at(-1)?.channel !== 'in_app' && (
            <Adder
              label={t('Add a fallback')}
              free={free}
              add={(route) => onChange(chains.with(index, [...chain, route]))}
            />
          )}
        </li>
      ))}
      {free.length > 0 && (
        <li>
          <Adder label={t('Add a channel')} free={free} add={(route) => onChange([...chains, [route]])} />
        </li>
      )}
    </ul>
  );
}
