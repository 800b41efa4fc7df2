/** The tenant that holds the buyers. */
export const BUYERS = 'bazaar';
/** The EventBridge source of the order service. */
export const ORDER_SERVICE = 'bazaar.orders';
/** In each merchant's tenant, the staff who hear of sales. */
export const SALES_TOPIC = 'sales';
