export const isWrite = ({ service, action }) => service === 'dynamodb' && /Put|Update|Delete|BatchWrite/.test(action);

/** Crashes the calling instance just after each of the matching calls whose number, from 1, is given. Gives the numbers still to come. */
export function crashAfter(belfry, match, ...numbers: number[]) {
  let count = 0;
  belfry.intercept(match, async (call, proceed) => {
    const reply = await proceed();
    if (numbers[0] === ++count && numbers.shift()) call.kill();
    return reply;
  });
  return numbers;
}

export const isInboxWrite = (call) => isWrite(call) && call.function.includes('HttpInbox');
