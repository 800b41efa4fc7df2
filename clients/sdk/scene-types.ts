// The file that `belfry types` writes fills these two interfaces. While they are empty, any code and any data compile.

/** Each scene's data, by its code. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface BelfryScenes {}

/** By each event that scenes name as their trigger: the data of all the scenes that it starts. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface BelfryTriggers {}

type SceneCode = keyof BelfryScenes;
type IfGenerated<Typed, Otherwise> = [SceneCode] extends [never] ? Otherwise : Typed;

type DataField<Data> = unknown extends Data
  ? { data?: Record<string, unknown> }
  : Record<never, never> extends Data
    ? { data?: Data }
    : { data: Data };

/**
 * The columns of an uploaded list may give any of the data. The compiler explains an error by the last of the two. So
 * both are intersections, which keep this order, and it names the missing field in place of asking for a list.
 */
type WithData<Data, Who extends string> =
  ({ data?: Partial<Data> } & Record<Who, { list: string }>) | ({ data?: unknown } & DataField<Data>);

type OneOf<Request, DataByCode, Who extends string> = Omit<Request, 'scene' | 'data'> &
  { [Code in keyof DataByCode]: { scene: Code } & WithData<DataByCode[Code], Who> }[keyof DataByCode];

/** A send or an event names a scene or a trigger. */
export type TypedMessage<Request> = IfGenerated<
  OneOf<Request, Omit<BelfryScenes, keyof BelfryTriggers> & BelfryTriggers, 'to'>,
  Request
>;

/** A task runs one scene, whatever else its code triggers. */
export type TypedTask<Request> = IfGenerated<OneOf<Request, BelfryScenes, 'audience'>, Request>;

export type TypedCancellation<Request> = IfGenerated<Omit<Request, 'scene'> & { scene: SceneCode }, Request>;
