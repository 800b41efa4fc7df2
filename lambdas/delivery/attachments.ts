import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../channels/providers/fit.ts';
import type { OutgoingFile } from '../channels/providers/provider.ts';
import { MAX_ATTACHED_BYTES } from '../contract/attachments.ts';
import { descriptorOf, type OutsideChannel } from '../contract/vocabulary.ts';
import { attachmentPath } from '../notifications/attachments.ts';
import type { Block } from '../notifications/delivery-state/events.ts';
import { givesWay, type Notification, tenantOf } from '../notifications/notification.ts';
import { isNamed } from '../platform/aws.ts';
import type { Files } from '../platform/files.ts';
import { MINUTE, SECOND } from '../platform/time.ts';

/**
 * The sends of a batch run side by side, and a request holds its files several times over: as bytes, as base64 and as
 * JSON. So an instance works on only this many bytes at once, with some more for single transactional messages.
 */
const ROOM = { any: MAX_ATTACHED_BYTES, urgent: MAX_ATTACHED_BYTES * 1.25 };
/** A longer wait would keep the instance from the orders behind this batch. */
const PATIENCE = 2 * SECOND;
const POLL_MS = 20;

let inUse = 0;

export const attachmentsOn = ({ attachments }: Notification, channel: OutsideChannel) =>
  descriptorOf(channel).attachments && attachments;

/** Runs `work` once the instance has room for the notification's files, or else says when to come back. */
export async function withRoomFor(
  notification: Notification,
  work: () => Promise<unknown>,
): Promise<Block | undefined> {
  const { attachments = [], lane, createdAt, sendAt = 0, expiresAt = Infinity } = notification;
  const bytes = attachments.reduce((sum, { size }) => sum + size, 0);
  const room = lane === 'transactional' && !givesWay(notification) ? ROOM.urgent : ROOM.any;
  for (const deadline = performance.now() + PATIENCE; inUse + bytes > room; await sleep(POLL_MS)) {
    if (performance.now() < deadline) continue;
    // The longer a backlog has lasted, the more widely it is spread.
    const spread = Math.min(15 * MINUTE, Math.max(5 * SECOND, Date.now() - Math.max(createdAt, sendAt)));
    return {
      kind: 'wait',
      reason: 'large_attachments',
      until: Math.min(expiresAt, Date.now() + spread * Math.random()),
    };
  }
  inUse += bytes;
  try {
    await work();
    return undefined;
  } finally {
    inUse -= bytes;
  }
}

/** A mail never goes without one of its files. */
export async function readAttachments(files: Files, notification: Notification): Promise<OutgoingFile[] | Block> {
  const reading = (notification.attachments ?? []).map(async ({ file, filename, contentType }) => ({
    filename: oneLine(filename).trim(),
    contentType,
    bytes: await files.read(attachmentPath(tenantOf(notification), file)),
  }));
  return Promise.all(reading).catch((error) => {
    if (!isNamed(error, 'NoSuchKey')) throw error;
    return { kind: 'fail', reason: 'attachment_gone' };
  });
}
