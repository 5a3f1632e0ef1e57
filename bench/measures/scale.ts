/** How a toolkit's size bears on a call, a publish and a list. */
import { api } from '../../lambda/admin-client/client';
import { type Caller, echoCall, post } from '../calls';
import { atMost, type Figure, interleaved, round, timed } from '../figures';
import type { Rig } from '../rig';

const SIZES = [100, 1_000, 5_000];

export async function measureScale(rig: Rig): Promise<Figure[]> {
  const callers: Caller[] = [];
  for (const size of SIZES)
    callers.push(await rig.caller(Array.from({ length: size }, (_, n) => rig.tool(`tool${n}`))));
  let turn = 0;
  const call = async (caller: Caller, host = warmHost): Promise<number> => {
    const request = echoCall(caller, 'tool7');
    const { body, durationMs } = await host.invoke(request);
    request.check(body);
    return durationMs;
  };

  const warmHost = rig.host();
  const warm = await interleaved(callers, 500, call);
  const cold = await interleaved(callers, 11, (caller) => {
    const host = rig.host();
    return call(caller, host).finally(() => host.close());
  });
  const list = async (caller: Caller, host = warmHost): Promise<number> => {
    const { body, durationMs } = await host.invoke(post(caller, 'tools/list'));
    if (JSON.parse(body).result.tools.length !== SIZES[callers.indexOf(caller)]) throw new Error('A wrong list');
    return durationMs / (body.length / 2 ** 20);
  };
  const warmList = await interleaved(callers, 15, list);
  const coldList = await interleaved(callers, 5, async (caller) => {
    const host = rig.host();
    await call(caller, host);
    return list(caller, host).finally(() => host.close());
  });
  const publish = await interleaved(callers, 41, ({ toolkit }) =>
    timed(() =>
      rig.site.admin.put(api`/toolkits/${toolkit}/tools/tool7`, {
        ...rig.tool('tool7'),
        description: `Edit ${turn++}`,
      }),
    ),
  );

  const figures = (name: string, values: number[], unit: string, limit: number): Figure[] => [
    { name: `${name}, at ${SIZES.join(', ')} tools`, value: `${values.map(round).join(', ')} ${unit}` },
    atMost(
      '  the largest',
      (values.at(-1) ?? NaN) / Math.min(...values.slice(0, -1)),
      limit,
      '× the least of the others',
    ),
  ];
  return [
    ...figures('A warm call', warm, 'ms', 1.5),
    ...figures('A cold call', cold, 'ms', 1.5),
    ...figures('A one-tool publish', publish, 'ms', 1.5),
    ...figures('A warm list', warmList, 'ms a MiB', 1),
    ...figures('A cold list', coldList, 'ms a MiB', 1),
  ];
}
