/** Waiting for a socket counts against the connection time-out, and the SDK's 50 are fewer than a batch can use. */
const agent = { maxSockets: 200 };

/** The SDK sets no time-outs of its own, so one hung socket would take a whole invocation. */
export const CLIENT_OPTIONS = {
  requestHandler: {
    connectionTimeout: 4000,
    requestTimeout: 5000,
    throwOnRequestTimeout: true,
    httpAgent: agent,
    httpsAgent: agent,
  },
};

/** Makes something on first use, which keeps a rarely needed SDK client out of the cold start. */
export function lazy<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

export const isNamed = (error: unknown, name: string): boolean => error instanceof Error && error.name === name;
