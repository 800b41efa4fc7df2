/** An inbox-only scene whose title is the data's `n`. */
export const note = (more = {}) => ({ lane: 'transactional', templates: { in_app: { title: '{{ n }}' } }, ...more });

/** The same, with an email. */
export const letter = (more = {}) => ({
  lane: 'transactional',
  channels: ['in_app', 'email'],
  templates: { in_app: { title: '{{ n }}' }, email: { subject: '{{ n }}', text: 'About {{ n }}' } },
  ...more,
});

export const people = (...ids: string[]) => ids.map((id) => ({ id, email: `${id}@example.com` }));

export const titles = (items: { title: string }[]) => items.map(({ title }) => title);

/** Sends `note` to `u1` unless told otherwise, and gives the first notification's id. */
export async function send(tenant, n: string | number, more = {}) {
  const { notifications } = await tenant.api.ok('POST', '/v1/notifications', {
    scene: 'note',
    to: 'u1',
    data: { n },
    ...more,
  });
  return notifications[0].id;
}

export const statusOf = (tenant, id: string) => tenant.api.ok('GET', `/v1/notifications/${id}`);
