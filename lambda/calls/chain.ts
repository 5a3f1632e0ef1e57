import type { CallServices, Outcome, Step } from './call';

/** Steps in order, the outermost first. A step that needs what an earlier one adds can't be put before it. */
export class Chain<In, Out> {
  constructor(private readonly steps: Step<In, Out>) {}

  add<Next>(step: Step<Out, Next>): Chain<In, Next> {
    return new Chain((call, next, services) => this.steps(call, (passed) => step(passed, next, services), services));
  }

  endingIn(
    last: (call: Out, services: CallServices) => Promise<Outcome>,
  ): (call: In, services: CallServices) => Promise<Outcome> {
    return (call, services) => this.steps(call, (passed) => last(passed, services), services);
  }
}
