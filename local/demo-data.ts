export const DEMO_TENANTS = [
  {
    id: 'shop',
    name: 'Demo shop',
    region: 'US',
    brand: { color: '#0b6b5d', address: '1 Example Street\nSpringfield, 00000' },
  },
  { id: 'market', name: 'Demo marketplace', region: 'CN', brand: { color: '#b4232c', address: '示例市示例路 1 号' } },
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

/** The order's lines, if the event has any, under these three headings. */
const lines = (headings: string) => `{% if items %}
| ${headings} |
|---|--:|--:|
{% for item in items %}
| {{ item.name }} | {{ item.quantity }} | {{ item.price | times: item.quantity | money: "USD" }} |
{% endfor %}
{% endif %}`;
const paragraphs = (...parts: string[]) => parts.join('\n\n');
const orderPage = `https://shop.example.com${link}`;

const ORDER = {
  orderNo: 'A-1001',
  total: '$42.00',
  name: 'Alice',
  items: [
    { name: 'Stoneware mug', quantity: 2, price: 14.5 },
    { name: 'Jasmine tea, 100 g', quantity: 1, price: 13 },
  ],
};

export const DEMO_SCENES = {
  'order:paid': {
    lane: 'transactional',
    category: 'orders',
    channels: ['in_app', 'email', ['sms', 'app_push']],
    example: ORDER,
    templates: {
      in_app: { title: 'Order {{ orderNo }} is paid', body: paid, link },
      email: {
        subject: 'Order {{ orderNo }} is paid',
        markdown: paragraphs(
          "# Thank you, {{ name | default: 'dear customer' }}",
          paid,
          lines('Item | Quantity | Amount'),
          `[View your order](${orderPage})`,
        ),
      },
      sms: { body: 'Order {{ orderNo }} is paid.' },
      app_push: { title: 'Order paid', body: paid, link },
    },
    locales: {
      'zh-CN': {
        in_app: { title: '订单 {{ orderNo }} 已支付', body: zh.paid, link },
        email: {
          subject: '订单 {{ orderNo }} 已支付',
          markdown: paragraphs('# 感谢惠顾', zh.paid, lines('商品 | 数量 | 金额'), `[查看订单](${orderPage})`),
        },
        sms: { body: '订单 {{ orderNo }} 已支付。' },
        app_push: { title: '订单已支付', body: zh.paid, link },
      },
    },
  },
  'order:shipped': {
    lane: 'transactional',
    category: 'orders',
    channels: ['in_app', ['app_push', 'email']],
    example: { orderNo: 'A-1001', carrier: 'Example Post' },
    templates: {
      in_app: { title: 'Order {{ orderNo }} has shipped', body: shipped, link },
      app_push: { title: 'Order shipped', body: shipped, link },
      email: {
        subject: 'Order {{ orderNo }} has shipped',
        markdown: paragraphs(shipped, `[Track your order](${orderPage})`),
      },
    },
    locales: {
      'zh-CN': {
        in_app: { title: '订单 {{ orderNo }} 已发货', body: zh.shipped, link },
        app_push: { title: '订单已发货', body: zh.shipped, link },
        email: { subject: '订单 {{ orderNo }} 已发货', markdown: paragraphs(zh.shipped, `[查看物流](${orderPage})`) },
      },
    },
  },
  'marketing:coupon': {
    lane: 'marketing',
    category: 'promotions',
    channels: ['in_app', 'email'],
    templates: {
      in_app: { title: 'A coupon for you', body: coupon, link: '/coupons' },
      email: {
        subject: 'A coupon for you',
        markdown: paragraphs(coupon, '[Go to the shop](https://shop.example.com)'),
      },
    },
    locales: {
      'zh-CN': {
        in_app: { title: '送您一张优惠券', body: zh.coupon, link: '/coupons' },
        email: { subject: '送您一张优惠券', markdown: paragraphs(zh.coupon, '[去逛逛](https://shop.example.com)') },
      },
    },
  },
};

export const DEMO_ORDER = {
  tenant: 'shop',
  to: 'alice',
  bizId: 'A-1001',
  data: ORDER,
};

const named = (en: string, chinese: string) => ({ en, 'zh-CN': chinese });

export const DEMO_NAMES = {
  categories: { orders: named('Orders', '订单'), promotions: named('Promotions', '优惠') },
  scenes: { 'order:paid': named('Payment received', '付款成功'), 'order:shipped': named('Order shipped', '订单发货') },
};
