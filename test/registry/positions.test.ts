import fc from 'fast-check';
import type { ToolRecord } from '../../lambda/definitions/content';
import { rearranged } from '../../lambda/registry/positions';
import { inListingOrder } from '../../lambda/registry/serve';
import { forAll } from '../support/properties';
import { record } from './contract/changes';

const nameOf = ({ definition }: ToolRecord) => definition.mcp.name;
const at = (position: number, name = `t${position}`) => record(name, {}, {}, position);

/** Checks the order, and gives the records as they would be stored. */
function arrange(wanted: ToolRecord[], fresh: ToolRecord[] = []) {
  const moved = new Map(rearranged(wanted, (each) => !fresh.includes(each)).map((each) => [nameOf(each), each]));
  const records = wanted.map((each) => moved.get(nameOf(each)) ?? each);
  const expected = wanted.toSorted((a, b) => (a.definition.sort_order ?? 0) - (b.definition.sort_order ?? 0));
  expect(inListingOrder(records).map(nameOf).join()).toBe(expected.map(nameOf).join());
  return { records, moved: moved.size };
}

test('any order is reached, through ties and crowds, and then nothing moves', async () => {
  const position = fc.oneof(
    fc.nat(5),
    fc.nat(5).map((step) => 1e9 + step * 2 ** -22),
  );
  const tools = fc.array(fc.tuple(position, fc.nat(1), fc.boolean()), { maxLength: 14 });
  await forAll(tools, ['moved', 'still'], (specs) => {
    const wanted = specs.map(([position, sort_order], index) =>
      record(`t${(index * 5) % 14}`, {}, { sort_order }, position),
    );
    const { records, moved } = arrange(
      wanted,
      wanted.filter((_, index) => specs[index][2]),
    );
    expect(arrange(records).moved).toBe(0);
    return moved > 0 ? 'moved' : 'still';
  });
});

test.each([
  [0, 99],
  [99, 0],
  [10, 60],
])('moving one tool from place %i to %i stores one', (from, to) => {
  const wanted = Array.from({ length: 100 }, (_, position) => at(position));
  wanted.splice(to, 0, ...wanted.splice(from, 1));
  expect(arrange(wanted).moved).toBe(1);
});

test.each([0, 1, 50])('tools that keep arriving at place %i move few others', (place) => {
  let records = Array.from({ length: 100 }, (_, position) => at(position));
  let stored = 0;
  for (let round = 1; round <= 200; round++) {
    const fresh = at(round * 5_000);
    const result = arrange(records.toSpliced(place, 0, fresh), [fresh]);
    records = result.records;
    stored += result.moved;
  }
  expect(stored).toBeLessThan(200 * 4);
});
