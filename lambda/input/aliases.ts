import { isJsonObject, type Json } from '../core/json';

interface Weight {
  readonly size: number;
  readonly height: number;
}

const BOTTOMLESS: Weight = { size: 0, height: Infinity };

/**
 * Which limit a parsed YAML document passes once its aliases are written out, if either. Aliases share their values,
 * so parsing is cheap whatever they stand for, and each is weighed once however often it is used.
 */
export function aliasExcess(root: Json, maxSize: number, maxDepth: number): 'size' | 'depth' | undefined {
  const weighed = new Map<object, Weight>();
  const weigh = (value: Json | undefined, depth: number): Weight => {
    if (!Array.isArray(value) && !isJsonObject(value)) return { size: String(value).length + 1, height: 0 };
    const known = depth > maxDepth ? BOTTOMLESS : weighed.get(value);
    if (known) return known;

    // Until it has been weighed, to meet it again is to have gone round a cycle.
    weighed.set(value, BOTTOMLESS);
    const weight = { size: 1, height: 1 };
    for (const [key, child] of Object.entries(value)) {
      const { size, height } = weigh(child, depth + 1);
      weight.size += (Array.isArray(value) ? 0 : key.length) + size;
      weight.height = Math.max(weight.height, height + 1);
    }
    weighed.set(value, weight);
    return weight;
  };
  const { size, height } = weigh(root, 1);
  return height > maxDepth ? 'depth' : size > maxSize ? 'size' : undefined;
}
