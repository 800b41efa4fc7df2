import type { TaskTypeName } from '../contract/tasks.ts';
import type { Settings } from '../directory/tenants.ts';
import type { User } from '../directory/users.ts';
import type { TaskSpec } from '../intake/start-task.ts';
import type { Notification } from '../notifications/notification.ts';
import type { Running, Task } from './task.ts';

export interface TaskContext {
  services: Running;
  task: Task;
  spec: TaskSpec;
}

/** What sets a type of task apart from a plain send. A crash can repeat any of these, so each must be idempotent. */
export interface TaskHooks {
  /** The sort key of each recipient's notification, in place of one made from the scene and the key. */
  sortKey?(context: TaskContext): string;
  /**
   * Runs before a batch writes these notifications, and may edit them. Each has its content, and none has been opened.
   * A notification whose key turns out to be taken is not written, nor one for which it gives a reason to skip it.
   */
  beforeAccept?(
    context: TaskContext & { settings: Settings },
    recipients: { user: User; notification: Notification }[],
  ): Promise<(string | undefined)[]>;
  /** Runs with the notifications that a batch has written, or has found written after a crash, before it counts them. */
  afterAccept?(context: TaskContext, notifications: Notification[]): Promise<void>;
  /** Runs first when the batch's last run broke off, even if the task has been stopped since. */
  afterFault?(context: TaskContext): Promise<unknown>;
}

export type TaskHooksByType = Partial<Record<TaskTypeName, TaskHooks>>;
