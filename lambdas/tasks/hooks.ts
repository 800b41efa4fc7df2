import type { TaskTypeName } from '../contract/tasks.ts';
import type { Settings } from '../directory/tenants.ts';
import type { Prepared } from '../intake/prepare.ts';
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
  /** Gives each notification as the batch is to store it, or a reason to skip it. None of them has started. */
  beforeAccept?(
    context: TaskContext & { settings: Settings },
    recipients: Prepared[],
  ): Promise<(Notification | { skip: string })[]>;
  /**
   * Runs with the notifications that a batch has written, or has found written after a crash, before it counts them.
   */
  afterAccept?(context: TaskContext, notifications: Notification[]): Promise<void>;
  /** Runs first when the batch's last run broke off, even if the task has been stopped since. */
  afterFault?(context: TaskContext): Promise<unknown>;
}

export type TaskHooksByType = Partial<Record<TaskTypeName, TaskHooks>>;
