import type { Inbox } from './client.ts';
import { acknowledgement, overlay } from './highlights.tsx';
import { render } from './jsx-runtime.ts';
import { bell, panel } from './panel.tsx';
import type { Local, View } from './view.ts';
import { type Labels, wordingFor } from './words.ts';

const MAX_TOASTS = 3;
const GAP = 8;

const fresh = (): Local => ({ toasts: [], deferred: [], met: new Set(), unsaved: new Map() });

/** Draws an inbox into the element's shadow root until `signal` aborts. Gives a function that draws it again. */
export function mount(host: HTMLElement & { labels?: Labels }, root: ShadowRoot, inbox: Inbox, signal: AbortSignal) {
  const drawn = { node: root };
  let local = fresh();
  let last = inbox.getState();

  const find = <T extends HTMLElement>(selector: string) => root.querySelector(selector) as T;
  const emit = (name: string, detail: unknown) =>
    host.dispatchEvent(new CustomEvent(`belfry-${name}`, { detail, bubbles: true, composed: true, cancelable: true }));
  const isOn = (name: string, byDefault: string) => (host.getAttribute(name) ?? byDefault) !== 'false';

  function update(change?: Partial<Local>) {
    Object.assign(local, change);
    draw();
  }
  function attempt(change: Promise<unknown>) {
    const mine = local;
    update({ failed: false });
    return change.then(
      () => {},
      () => void (mine === local && update({ failed: true })),
    );
  }
  const dropToast = (id: string) => update({ toasts: local.toasts.filter(({ item }) => item.id !== id) });

  const open: View['open'] = (event, item, link) => {
    if (!item.read) void attempt(inbox.markRead(item.id));
    dropToast(item.id);
    if (emit('open', { item, link })) return;
    event.preventDefault();
    inbox.show();
  };

  const toast: Parameters<Inbox['onAlert']>[0] = (item, strength) => {
    const others = local.toasts.filter((each) => each.item.id !== item.id);
    if (strength !== 'silent' && !last.filter)
      update({ toasts: [...others, { item, stays: strength === 'persistent' }].slice(-MAX_TOASTS) });
  };

  /** Under the bell, or over it when it is low on the screen, and never off either side. */
  function place() {
    const dialog = find('.panel');
    const { top, bottom, left, right } = find('.bell').getBoundingClientRect();
    const { clientWidth } = document.documentElement;
    const { offsetWidth, style } = dialog;
    const low = top > innerHeight / 2;
    const x = left < clientWidth / 2 ? left : right - offsetWidth;
    style.setProperty('--x', `${Math.max(GAP, Math.min(x, clientWidth - offsetWidth - GAP))}px`);
    style.setProperty('--y', `${Math.max(0, low ? innerHeight - top : bottom) + GAP}px`);
    dialog.classList.toggle('low', low);
  }

  function setOpen(selector: string, wanted: unknown) {
    const dialog = find<HTMLDialogElement>(selector);
    if (wanted && !dialog.open) dialog.showModal();
    if (!wanted && dialog.open) dialog.close();
  }

  function draw() {
    if (signal.aborted) return;
    const state = inbox.getState();
    const before = last;
    const { count, filter, items = [], error } = state;
    last = state;
    if (state.user !== before.user) local = fresh();
    if (filter) local.toasts = [];
    for (const name of [...Object.keys(count.categories), ...items.map((item) => item.category)]) local.met.add(name);
    inbox.onAlert(isOn('toasts', 'false') ? toast : undefined);

    const t = wordingFor(
      (host.closest<HTMLElement>('[lang]') ?? document.documentElement).lang || navigator.language,
      host.labels,
    );
    const view: View = { inbox, state, local, t, update, attempt, dropToast, open };
    const banners = isOn('banners', '') ? state.banners : [];
    const asked = isOn('notices', '') ? state.pending.filter(({ id }) => !local.deferred.includes(id)) : [];
    const focused = root.activeElement;
    const row = focused?.closest('.item');
    const neighbours = [row, row?.nextElementSibling, row?.previousElementSibling];

    render([bell(view), panel(view), overlay(view, banners), acknowledgement(view, asked)], drawn);
    find('[popover]').togglePopover?.(true);
    setOpen('.panel', filter);
    setOpen('.notice', asked[0]);
    if (filter) place();
    // The focus would otherwise fall back to the top of the page when its item goes.
    if (focused && !focused.isConnected && !root.activeElement) {
      const next = neighbours.find((each) => each?.isConnected)?.querySelector<HTMLElement>('.title');
      (next ?? find('.notice .scroll') ?? find('.scroll') ?? find('.bell')).focus();
    }
    if (count.unread !== before.count.unread) emit('count', count);
    if (error && error !== before.error) emit('error', { error });
  }

  const language = new MutationObserver(draw);
  language.observe(document.documentElement, { attributeFilter: ['lang'], subtree: true });
  const clock = setInterval(draw, 60_000);
  addEventListener('resize', place, { signal });
  inbox.subscribe(draw);
  signal.addEventListener('abort', () => {
    language.disconnect();
    clearInterval(clock);
    inbox.close();
    root.replaceChildren();
    if (last.count.unread) emit('count', inbox.getState().count);
  });
  return draw;
}
