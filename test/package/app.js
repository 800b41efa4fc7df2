import { App, Stack } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Belfry, ProducerOutbox } from 'belfry';

const app = new App();
const stack = new Stack(app, 'Shop');
const belfry = new Belfry(stack, 'Notifications', { retentionDays: 90 });
const orders = new Role(stack, 'Orders', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
belfry.grantSend(orders, 'shop');
new ProducerOutbox(stack, 'Outbox', { bus: belfry.bus, source: 'shop' }).grantWrite(orders);
app.synth();
