import type { APIGatewayProxyEvent } from 'aws-lambda';
import { verifyToken } from '../directory/tokens.ts';
import { connect, disconnect } from '../inbox/presence.ts';
import { openServices } from '../platform/services.ts';
import { lambda } from './lambda.ts';

const services = openServices('socket');

export const handler = lambda(async ({ requestContext, queryStringParameters }: APIGatewayProxyEvent) => {
  const { eventType, connectionId = '' } = requestContext;
  if (eventType === 'CONNECT') {
    const token = queryStringParameters?.token ?? '';
    const session = await verifyToken(services, token);
    if (!session) return { statusCode: 401 };
    await connect(services.main, session.tenant.id, session.user.sk, connectionId);
    // A deactivation that ran meanwhile did not see this socket.
    if (await verifyToken(services, token)) return { statusCode: 200 };
  }
  await disconnect(services.main, connectionId);
  return { statusCode: eventType === 'CONNECT' ? 401 : 200 };
});
