export const DEMO_TENANTS = [
  { id: 'shop', name: 'Demo shop', region: 'US' },
  { id: 'market', name: 'Demo marketplace', region: 'CN' },
];

/** Both tenants have the same user ids, and see nothing of each other. */
export const demoUsers = (tenant: string) => [
  {
    id: 'alice',
    email: `alice@${tenant}.example.com`,
    phone: '+12025550101',
    pushTokens: [`${tenant}-alice-phone`],
    attributes: { tier: 'gold' },
  },
  {
    id: 'bob',
    email: `bob@${tenant}.example.com`,
    phone: '+12025550102',
    wechatOpenId: `${tenant}-bob-openid`,
    attributes: { tier: 'silver' },
  },
];

const link = '/orders/{{ orderNo | url_encode }}';
const paid = "We have your payment of {{ total | default: 'the full amount' }} for order {{ orderNo }}.";
const shipped = "Order {{ orderNo }} is on its way with {{ carrier | default: 'our courier' }}.";
const coupon = "Use {{ code | default: 'WELCOME' }} for {{ discount | default: '10%' }} off your next order.";

export const DEMO_SCENES = {
  'order:paid': {
    lane: 'transactional',
    category: 'orders',
    channels: ['in_app', 'email', ['sms', 'app_push']],
    templates: {
      in_app: { title: 'Order {{ orderNo }} is paid', body: paid, link },
      email: {
        subject: 'Order {{ orderNo }} is paid',
        html: `<p>Thank you, {{ name | default: 'dear customer' }}.</p><p>${paid}</p>`,
      },
      sms: { body: 'Order {{ orderNo }} is paid.' },
      app_push: { title: 'Order paid', body: paid, link },
    },
  },
  'order:shipped': {
    lane: 'transactional',
    category: 'orders',
    channels: ['in_app', ['app_push', 'email']],
    templates: {
      in_app: { title: 'Order {{ orderNo }} has shipped', body: shipped, link },
      app_push: { title: 'Order shipped', body: shipped, link },
      email: { subject: 'Order {{ orderNo }} has shipped', html: `<p>${shipped}</p>` },
    },
  },
  'marketing:coupon': {
    lane: 'marketing',
    category: 'promotions',
    channels: ['in_app', 'email'],
    templates: {
      in_app: { title: 'A coupon for you', body: coupon, link: '/coupons' },
      email: { subject: 'A coupon for you', html: `<p>${coupon}</p>` },
    },
  },
};

export const DEMO_ORDER = {
  tenant: 'shop',
  to: 'alice',
  bizId: 'A-1001',
  data: { orderNo: 'A-1001', total: '$42.00', name: 'Alice' },
};
