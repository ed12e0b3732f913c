/** A file's weights are bounded by its length, but its input shape and its layers' options are not. These bound them. */
import { show } from "../common/checks.ts";
import { requireShape, type Shape, sizeOf } from "../graph/shape.ts";
import { nodesUnder } from "../graph/traverse.ts";
import { PositionalEncoding } from "../layers/embedding.ts";
import { type Forward, Layer, type Scope } from "../layers/layer.ts";
import { Network } from "../model/network.ts";

const MOST_AXES = 16;
const LONGEST_AXIS = 2 ** 22;
/** For one sample, summed over the inputs of all layers. */
const MOST_INPUT_VALUES = 2 ** 26;
/** For one sample, in any step inside a layer, such as its attention scores. */
const LARGEST_STEP = 2 ** 28;
/** A positional encoding computes a table as large as its input when it is built, so that input counts for more. */
const TABLE_COST = 8;

/** Throws if the layers ask for absurd sizes. It builds them with no weights, checking each input before a layer sees it. */
export function requireSaneSizes(input: Shape, layers: readonly Layer[]): void {
  const budget = { left: MOST_INPUT_VALUES };
  const checked = layers.map((layer) => new Checked(layer, budget));
  requireSaneShape(new Network(requireSaneShape(input), checked, () => new Float32Array(0)).outputShape);
}

function requireSaneShape(shape: Shape): Shape {
  if (shape?.length > MOST_AXES) throw new RangeError(`a sample has at most ${MOST_AXES} axes, not ${shape.length}`);
  if (requireShape("input", shape).every((length) => length <= LONGEST_AXIS)) return shape;
  throw new RangeError(`shape ${show(shape)} has an axis above the limit of ${LONGEST_AXIS}`);
}

class Checked extends Layer {
  readonly type: string;
  readonly #layer: Layer;
  readonly #budget: { left: number };

  constructor(layer: Layer, budget: { left: number }) {
    super();
    this.type = layer.type;
    this.#layer = layer;
    this.#budget = budget;
  }

  build(input: Shape, scope: Scope): Forward {
    const makesTable = this.#layer instanceof PositionalEncoding;
    this.#budget.left -= sizeOf(requireSaneShape(input)) * (makesTable ? TABLE_COST : 1);
    if (this.#budget.left < 0) throw new RangeError(`the layers' inputs pass the limit of ${MOST_INPUT_VALUES} values`);
    if (makesTable) return (x) => x;
    const child: Scope["child"] = (name, layer, shape) => scope.child(name, new Checked(layer, this.#budget), shape);
    const forward = this.#layer.build(input, { ...scope, child });
    return (x, pass) => {
      const y = forward(x, pass);
      const huge = nodesUnder([y.node]).find(({ shape }) => sizeOf(shape) > LARGEST_STEP * x.shape[0]);
      if (huge) throw new RangeError(`it computes more than the limit of ${LARGEST_STEP} values for one sample`);
      return y;
    };
  }
}
