import type { Stack } from 'aws-cdk-lib';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { Belfry } from 'belfry';
import { BUYERS, ORDER_SERVICE } from './names.ts';

export function addNotifications(stack: Stack, orderService: LambdaFunction) {
  const belfry = new Belfry(stack, 'Belfry', { channels: ['sms', 'app_push', 'email'] });
  belfry.grantSend(orderService, BUYERS, ORDER_SERVICE);
  orderService.addEnvironment('BELFRY_BUS', belfry.bus.eventBusName);
  return belfry;
}
