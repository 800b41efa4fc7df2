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
const zh = {
  paid: "已收到订单 {{ orderNo }} 的付款 {{ total | default: '全款' }}。",
  shipped: "订单 {{ orderNo }} 已交由{{ carrier | default: '快递员' }}配送。",
  coupon: "下单时输入 {{ code | default: 'WELCOME' }}，立减 {{ discount | default: '10%' }}。",
};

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
    locales: {
      'zh-CN': {
        in_app: { title: '订单 {{ orderNo }} 已支付', body: zh.paid, link },
        email: { subject: '订单 {{ orderNo }} 已支付', html: `<p>感谢惠顾。</p><p>${zh.paid}</p>` },
        sms: { body: '订单 {{ orderNo }} 已支付。' },
        app_push: { title: '订单已支付', body: zh.paid, link },
      },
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
    locales: {
      'zh-CN': {
        in_app: { title: '订单 {{ orderNo }} 已发货', body: zh.shipped, link },
        app_push: { title: '订单已发货', body: zh.shipped, link },
        email: { subject: '订单 {{ orderNo }} 已发货', html: `<p>${zh.shipped}</p>` },
      },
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
    locales: {
      'zh-CN': {
        in_app: { title: '送您一张优惠券', body: zh.coupon, link: '/coupons' },
        email: { subject: '送您一张优惠券', html: `<p>${zh.coupon}</p>` },
      },
    },
  },
};

export const DEMO_ORDER = {
  tenant: 'shop',
  to: 'alice',
  bizId: 'A-1001',
  data: { orderNo: 'A-1001', total: '$42.00', name: 'Alice' },
};
