// The tags that differ from Liquid's own.
import {
  CaptureTag,
  CaseTag,
  type Context,
  defaultOperators,
  type Emitter,
  evalToken,
  ForTag,
  Hash,
  type Liquid,
  Output,
  Tag,
  type TagToken,
  type TopLevelToken,
  TypeGuards,
  toValue,
  type ValueToken,
} from 'liquidjs';
import { RenderContext } from './context.ts';
import { decimalOf } from './numbers.ts';

const MAX_PARTIAL_DEPTH = 10;
const equals = defaultOperators['=='] as (left: unknown, right: unknown) => unknown;

/** `{{ value }}` */
export class Print extends Output {
  override *render(context: Context, emitter: Emitter): Generator<unknown, void> {
    const value = yield this.value.value(context, false);
    emitter.write((context as RenderContext).markupFor(value, this.value.filters.at(-1)?.name === 'raw'));
  }
}

export class Capture extends CaptureTag {
  override *render(context: Context): Generator<unknown, void, string> {
    const own = context as RenderContext;
    Reflect.set(context.bottom(), this.variable, own.captured(yield own.run(this.templates)));
  }
}

/** Liquid's own takes a count that is no number for 0, and loops over nothing. */
export class For extends ForTag {
  override *render(context: Context, emitter: Emitter): Generator<unknown, undefined, never> {
    const { collection, hash } = this;
    const ends = TypeGuards.isRangeToken(collection) ? [collection.lhs, collection.rhs] : [];
    for (const token of [...ends, hash.hash.limit, hash.hash.offset]) {
      const count = toValue(yield evalToken(token, context, true));
      if (typeof count === 'string') decimalOf(count);
    }
    yield super.render(context, emitter);
  }
}

/** Liquid's own makes text of 20.0 before it compares. */
export class Case extends CaseTag {
  override *render(context: Context, emitter: Emitter): Generator<unknown, void> {
    const value = yield this.value.value(context, true);
    const chosen = [];
    for (const { values, templates } of this.branches) {
      for (const token of values) {
        if (!(yield equals(value, yield evalToken(token, context, true)))) continue;
        chosen.push(templates);
        break;
      }
    }
    yield this.liquid.renderer.renderTemplates(chosen.length ? chosen.flat() : this.elseTemplates, context, emitter);
  }
}

/** `{% render 'name', item: x %}`. The name is in quotes, so that a scene's partials are known before it is sent. */
export class RenderPartial extends Tag {
  readonly partial: string;
  readonly given: Record<string, ValueToken | undefined>;

  constructor(token: TagToken, remaining: TopLevelToken[], liquid: Liquid) {
    super(token, remaining, liquid);
    const { tokenizer } = this;
    const name = tokenizer.readQuoted();
    this.given = new Hash(tokenizer).hash as typeof this.given;
    if (!name || !tokenizer.end() || !Object.values(this.given).every(Boolean)) {
      throw new Error("write it as {% render 'name', item: value %}");
    }
    this.partial = name.content;
  }

  *render(context: Context, emitter: Emitter): Generator<unknown, void> {
    const { render } = context as RenderContext;
    const inner = new RenderContext(this.liquid, render.sharedScope(), render);
    for (const [name, token] of Object.entries(this.given)) {
      // One that is missing stays so, and is refused only if the partial needs it.
      Reflect.set(inner.bottom(), name, (yield evalToken(token, context, true)) ?? inner.leftOut(name));
    }
    if (render.inside.push(`partial ${this.partial}`) > MAX_PARTIAL_DEPTH)
      throw new Error(`nests partials more than ${MAX_PARTIAL_DEPTH} deep`);
    yield this.liquid.renderer.renderTemplates(render.partial(this.partial), inner, emitter);
    render.inside.pop();
  }
}
