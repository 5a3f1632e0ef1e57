/** Evaluates the conditions that one call meets. This module, and CEL with it, is loaded for the first such call. */
import { type CelInput, type CelResult, isCelError, parse, plan } from '@bufbuild/cel';
import { LRUCache } from 'lru-cache';
import { ROLE_LIMITS } from '../roles/limits';
import { ENVIRONMENT } from './environment';
import type { Facts } from './facts';
import { isOperator, partsOf } from './syntax';
import { withinTime } from './time-limit';
import { celValue, isSmallerThan } from './values';

/** If it can't be told, why not, in words that quote no argument: the caller may not know a fixed one. */
export type Answer = boolean | { readonly failure: string };

interface Compiled {
  run(variables: Record<string, CelInput>): CelResult;
  /** Whether its time is at most proportional to its length and the size of its input. */
  readonly isLinear: boolean;
}

const LINEAR_FUNCTIONS = [
  ...['size', 'startsWith', 'endsWith', 'contains', 'lowerAscii', 'upperAscii', 'trim'],
  ...['type', 'int', 'double', 'string', 'timestamp', 'duration', 'getDayOfWeek', 'getHours', 'getMinutes'],
];
/** A linear condition on arguments this small needs no watchdog. */
const SMALL_ARGUMENTS = 4_096;
const OUT_OF_TIME = { failure: `it took more than the ${ROLE_LIMITS.conditionMs} ms that a call's conditions have` };

const compiled = new LRUCache<string, Compiled>({ max: 1_000, memoMethod: compile });
const toTimestamp = plan(ENVIRONMENT, parse('timestamp(text)'));

/** Most conditions read only one of these, so each is converted when it is first read. */
class Variables {
  readonly #facts: Facts;
  readonly #now: number;
  readonly #converted: Partial<Record<keyof Facts, CelInput>> = {};

  constructor(facts: Facts, now: number) {
    this.#facts = facts;
    this.#now = now;
  }

  get args(): CelInput {
    return this.#read('args');
  }

  get caller(): CelInput {
    return this.#read('caller');
  }

  get tool(): CelInput {
    return this.#read('tool');
  }

  get now(): CelInput {
    return toTimestamp({ text: new Date(this.#now).toISOString() }) as CelInput;
  }

  #read(name: keyof Facts): CelInput {
    this.#converted[name] ??= celValue(this.#facts[name]);
    return this.#converted[name];
  }
}

/** All the conditions that it is asked share one limit of time. */
export function evaluator(facts: Facts, now: number): (when: string) => Answer {
  const variables = new Variables(facts, now) as object as Record<string, CelInput>;
  const isSmall = isSmallerThan(facts.args, SMALL_ARGUMENTS);
  let leftMs: number = ROLE_LIMITS.conditionMs;

  return (when) => {
    if (leftMs <= 0) return OUT_OF_TIME;
    const { run, isLinear } = compiled.memo(when);
    const startedAt = performance.now();
    const result = isLinear && isSmall ? run(variables) : withinTime(leftMs, () => run(variables));
    leftMs = result === undefined ? 0 : leftMs - (performance.now() - startedAt);
    return result === undefined ? OUT_OF_TIME : answerOf(result);
  };
}

function compile(when: string): Compiled {
  const { expr } = parse(when);
  const isLinear = [...partsOf(expr)].every(({ expr: { exprKind } }) =>
    exprKind.case === 'callExpr'
      ? isOperator(exprKind.value.function) || LINEAR_FUNCTIONS.includes(exprKind.value.function)
      : exprKind.case !== 'comprehensionExpr',
  );
  return { run: plan(ENVIRONMENT, expr), isLinear };
}

function answerOf(result: CelResult): Answer {
  if (typeof result === 'boolean') return result;
  if (!isCelError(result)) return { failure: 'it gives neither true nor false' };
  const isMissing = /^(field not found|no such key|unresolved attribute|index .* out of bounds)/.test(result.message);
  return {
    failure: isMissing ? 'a value that it reads is missing' : 'a value that it reads is of the wrong type or size',
  };
}
