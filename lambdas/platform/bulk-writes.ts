import pLimit from 'p-limit';

/** An instance runs one bulk write at a time, which keeps them from bursting and leaves sockets to its other jobs. */
export const bulkWrites = pLimit(1);
