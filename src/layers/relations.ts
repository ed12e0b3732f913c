import { requireInteger } from "../common/checks.ts";
import type { Shape } from "../graph/shape.ts";
import { arange, concat, einsum } from "../tensor/functions.ts";
import type { Operand, Tensor } from "../tensor/tensor.ts";
import { filled } from "./initializers.ts";
import { type Forward, Layer, requireAxes, type Scope } from "./layer.ts";
import { requireKnown } from "./options.ts";

/** Scores of places move this much faster than other weights, so that a true relation stands out before noise is fitted. */
const SHARPNESS = 30;
/** How much slower than other weights a head strays from its own feature. */
const MIXING = 0.3;
/** The score that a place needs to count for as much as looking nowhere. */
const THRESHOLD = 7;

/** Settings of a {@link Relations} layer. */
export interface RelationsOptions {
  entities: number;
  /** The values of each entity. */
  features: number;
}

/**
 * Attention among entities in fixed places, such as the bars of a window, made to find a faint relation in noise.
 *
 * There is a head for each feature. A query attends to a key by a learned score for their two places and by the key's
 * content, and its own value multiplies what it gathers (after Zhai et al. 2021). Each head then yields two numbers: a
 * sparse sum of these products over the entities, and one of its values.
 *
 * The input is flat: the entities one after another, then any other values, which are passed on after the heads' numbers.
 * In the equations b is the batch, q and k the entities, f the feature and h the head.
 */
export class Relations extends Layer<RelationsOptions> {
  readonly type = "Relations";

  build(input: Shape, scope: Scope): Forward {
    requireKnown(this.options, "entities", "features");
    const [size] = requireAxes(input, "values");
    const features = requireInteger("features", this.options.features, 1, size);
    const entities = requireInteger("entities", this.options.entities, 1, Math.floor(size / features));
    const weight = (name: string, ...shape: number[]) => scope.weight(name, shape, filled(0));
    const [query, key, value] = ["query", "key", "value"].map((name) => weight(name, features, features));
    const pairs = weight("pairs", features, entities, entities);
    const productPlaces = weight("productPlaces", features, entities);
    const valuePlaces = weight("valuePlaces", features, entities);

    return (x, pass) => {
      const end = entities * features;
      // With the batch last, every step is vectorised along it.
      const rows = x.slice(1, 0, end).reshape([-1, entities, features]).transpose([2, 1, 0]);
      const identity = arange(features).reshape([-1, 1]).equal(arange(features));
      const project = (mixing: Tensor, start: Operand) => einsum("fkb,fh->hkb", rows, mixing.mul(MIXING).add(start));
      const values = project(value, identity);

      // A softmax of the sum of both scores, in factors, so that no sample needs a matrix of its own.
      const byPlace = pairs.mul(SHARPNESS).softmax();
      const byContent = project(key, 0).tanh().exp();
      const gather = (each: Tensor) => einsum("hqk,hkb->hqb", byPlace, each);
      const totals = gather(byContent);
      const weights = einsum("hqk,hkb->bhqk", byPlace, byContent).div(
        totals.transpose([2, 0, 1]).reshape([-1, features, entities, 1]),
      );
      pass.showAttention(weights);

      const products = gather(byContent.mul(values)).div(totals).mul(project(query, identity));
      const found = [sparseSum(products, productPlaces), sparseSum(values, valuePlaces)];
      return concat(end < size ? [...found, x.slice(1, end)] : found);
    };
  }
}

/**
 * A softmax over three kinds of choice: to add an entity, to subtract it, or to look nowhere. It starts by looking nowhere,
 * and a place gains weight exponentially with the evidence for it.
 */
function sparseSum(values: Tensor, places: Tensor): Tensor {
  const scores = places.mul(SHARPNESS);
  const shares = concat([scores, scores.neg()]).sub(THRESHOLD).pad(1, 0, 1).softmax();
  const [added, subtracted] = shares.slice(1, 0, -1).split(2);
  return einsum("hqb,hq->bh", values, added.sub(subtracted));
}
