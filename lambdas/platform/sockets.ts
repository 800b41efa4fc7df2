import type { Frame } from '../contract/inbox.ts';
import { CLIENT_OPTIONS, isNamed, lazy } from './aws.ts';

export interface Sockets {
  /** Gives false if the socket is gone. */
  post(connection: string, frame: Frame): Promise<boolean>;
  close(connection: string): Promise<void>;
}

export function openSockets(endpoint: string): Sockets {
  const gateway = lazy(async () => {
    const sdk = await import('./sdk/api-gateway.ts');
    return { sdk, client: new sdk.ApiGatewayManagementApiClient({ ...CLIENT_OPTIONS, endpoint, maxAttempts: 2 }) };
  });
  const reached = (call: Promise<unknown>) =>
    call.then(
      () => true,
      (error) => (isNamed(error, 'GoneException') ? false : Promise.reject(error)),
    );
  return {
    async post(ConnectionId, frame) {
      const { sdk, client } = await gateway();
      return reached(client.send(new sdk.PostToConnectionCommand({ ConnectionId, Data: JSON.stringify(frame) })));
    },
    async close(ConnectionId) {
      const { sdk, client } = await gateway();
      await reached(client.send(new sdk.DeleteConnectionCommand({ ConnectionId })));
    },
  };
}
