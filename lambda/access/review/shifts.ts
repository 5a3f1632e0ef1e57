/** Who gains and loses what when one role changes. Each caller is judged before and after, as the gate would. */
import { digest } from '../../core/digest';
import { matchesGlob } from '../../core/glob';
import type { Note } from '../../core/note';
import type { Toolkit } from '../../definitions/toolkit';
import type { Platform } from '../../store/platform';
import { matches } from '../roles/match';
import { type Holder, Rights } from '../roles/rights';
import { EFFECTS, type Role, type Rule, ruleName, type StoredRole } from '../roles/role';
import type { RoleChange } from '../roles/role-store';
import { isCertain, type Verdict } from '../roles/verdict';
import { type Level, levelOf, type Usable, type UsableName, usableName, usablesIn } from './standing';
import { isTokenMember, knownSubjects, type Subject } from './subjects';

const RANK: Readonly<Record<Level, number>> = { none: 0, denied: 0, approval: 1, conditional: 2, allowed: 3 };
const DIRECTIONS = ['loses', 'gains', 'alters'] as const;
/** For each direction and group of callers; and for all the groups together, so that the answer fits in Lambda's. */
const MAX_LISTED = 200;
const MAX_LISTED_IN_ALL = 5_000;

type Shift = UsableName & { readonly before: Level; readonly after: Level; readonly if_allowed?: true };
type Pair<T> = readonly [before: T, after: T];
type Shifts = Record<(typeof DIRECTIONS)[number], Shift[]> & { omitted: number };

export interface Consequences {
  readonly changes: (Shifts & { readonly callers: Subject['name'][] })[];
  readonly warnings: Note[];
}

interface Affected {
  readonly subject: Subject;
  readonly held: Pair<readonly StoredRole[]>;
  /** By the digest of each toolkit's shifts, which callers who fare the same share. */
  readonly found: Map<string, Shifts>;
}

/** @param deadline In milliseconds since the epoch. What is left then is named in a warning. */
export async function consequencesOf(
  platform: Platform,
  toolkits: readonly Toolkit[],
  { id, before, after }: RoleChange & { readonly id: string },
  deadline: number,
): Promise<Consequences> {
  const affected = (await knownSubjects(platform, before, after))
    .map((subject): Affected => {
      return { subject, held: [before.heldBy(subject.holder), after.heldBy(subject.holder)], found: new Map() };
    })
    .filter(({ held }) => held.flat().some((each) => each.id === id));
  const rules = [before, after].flatMap((set) => rulesOf(set.get(id)?.role));
  const idle = new Set(rulesOf(after.get(id)?.role));

  const { requireKeys } = platform.settings;
  const rightsOf = (holder?: Holder): Pair<Rights> => [
    new Rights(before, holder, requireKeys),
    new Rights(after, holder, requireKeys),
  ];

  for (const toolkit of toolkits) {
    const own = rules.filter((rule) => matchesGlob(rule.toolkit, toolkit.id));
    if (own.length === 0) continue;
    const usables = (await usablesIn(toolkit)).filter(({ kind, listed }) => {
      const matching = own.filter((rule) => matches(rule, kind, listed));
      for (const rule of matching) idle.delete(rule);
      return matching.length > 0;
    });
    const judged = new Map<string, readonly [string, Shifts] | undefined>();
    for (const { subject, held, found } of affected) {
      if (platform.clock.now() > deadline) {
        const reason = 'there was no time to judge every caller, from this toolkit on: more may change than is listed';
        return { changes: grouped(affected), warnings: [{ name: toolkit.id, reason }] };
      }
      const kind = kindOf(subject, held, toolkit);
      if (!judged.has(kind)) {
        const { name, holder } = subject;
        const allowed =
          holder && isTokenMember(name.caller) ? rightsOf({ ...holder, plainAllow: () => 'oauth' }) : undefined;
        judged.set(kind, shiftsIn(toolkit, usables, rightsOf(holder), allowed));
      }
      const shifts = judged.get(kind);
      if (shifts) found.set(...shifts);
    }
  }
  return { changes: grouped(affected), warnings: idleRules(id, after.get(id)?.role, idle) };
}

function rulesOf(role: Role = {}): Rule[] {
  return EFFECTS.flatMap((effect) => role[effect] ?? []);
}

/** The same for two callers only if this toolkit treats them alike, so that one is judged for all. */
function kindOf({ name, holder }: Subject, held: Affected['held'], toolkit: Toolkit): string {
  const bears = ({ role }: StoredRole): boolean => rulesOf(role).some((rule) => matchesGlob(rule.toolkit, toolkit.id));
  const ids = held.map((roles) => roles.filter(bears).map(({ id }) => id));
  return JSON.stringify([holder && Boolean(holder.plainAllow(toolkit.id, toolkit)), isTokenMember(name.caller), ids]);
}

/** @param allowed A token's rights if another of its groups opens the toolkit: a `deny` or an `approve` binds that too. */
function shiftsIn(
  toolkit: Toolkit,
  usables: Usable[],
  own: Pair<Rights>,
  allowed?: Pair<Rights>,
): [string, Shifts] | undefined {
  const shifts = noShifts();
  const all: string[] = [];
  for (const usable of usables) {
    const { kind, listed } = usable;
    const judge = ([was, is]: Pair<Rights>): Pair<Verdict> => [
      was.judge(toolkit, kind, listed),
      is.judge(toolkit, kind, listed),
    ];
    const alone = judge(own);
    const supposed = allowed && alone.every(({ access }) => access === 'denied') ? judge(allowed) : undefined;
    const [from, to] = supposed ?? alone;
    const [before, after] = [levelOf(from), levelOf(to)];
    const rise = RANK[after] - RANK[before];
    if (rise === 0 && (RANK[after] === 0 || conditionsOf(from) === conditionsOf(to))) continue;
    const shift = { ...usableName(toolkit, usable), before, after, if_allowed: supposed && (true as const) };
    all.push(`${kind} ${shift.name} ${before} ${after} ${shift.if_allowed}`);
    list(shifts, rise === 0 ? 'alters' : rise > 0 ? 'gains' : 'loses', shift, MAX_LISTED);
  }
  return all.length > 0 ? [digest(JSON.stringify([toolkit.id, all])), shifts] : undefined;
}

/** Those that bear on a call: beside a rule that has none, the others' make no difference. */
function conditionsOf(verdict: Verdict): string {
  const whens = EFFECTS.map((effect) =>
    isCertain(verdict[effect][0]) ? true : [...new Set(verdict[effect].map(({ when }) => when))].sort(),
  );
  return JSON.stringify(whens);
}

function grouped(affected: readonly Affected[]): Consequences['changes'] {
  const groups = new Map<string, { callers: Subject['name'][]; parts: Shifts[] }>();
  for (const { subject, found } of affected.filter(({ found }) => found.size > 0)) {
    const key = [...found.keys()].join();
    const group = groups.get(key) ?? { callers: [], parts: [...found.values()] };
    groups.set(key, group);
    group.callers.push(subject.name);
  }
  const most = Math.min(MAX_LISTED, Math.ceil(MAX_LISTED_IN_ALL / DIRECTIONS.length / groups.size));
  return Array.from(groups.values(), ({ callers, parts }) => {
    const shifts = noShifts();
    for (const part of parts) {
      shifts.omitted += part.omitted;
      for (const direction of DIRECTIONS) for (const shift of part[direction]) list(shifts, direction, shift, most);
    }
    return { callers, ...shifts };
  });
}

function noShifts(): Shifts {
  return { gains: [], loses: [], alters: [], omitted: 0 };
}

function list(shifts: Shifts, direction: (typeof DIRECTIONS)[number], shift: Shift, most: number): void {
  if (shifts[direction].length < most) shifts[direction].push(shift);
  else shifts.omitted++;
}

/** A misspelt name in a `deny` would otherwise look like a rule that holds. */
function idleRules(id: string, role: Role | undefined, idle: ReadonlySet<Rule>): Note[] {
  return EFFECTS.flatMap((effect) =>
    (role?.[effect] ?? []).flatMap((rule, index) =>
      idle.has(rule)
        ? [{ name: ruleName(id, effect, index), reason: 'it matches nothing that is served at present' }]
        : [],
    ),
  );
}
