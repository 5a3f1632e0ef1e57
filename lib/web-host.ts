import { Annotations, Duration, Lazy, Names, Stack, Token } from 'aws-cdk-lib';
import { Metric } from 'aws-cdk-lib/aws-cloudwatch';
import type { IRole } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { WEB_FUNCTION } from '../lambda/core/host';
import { VARIABLES, WEB_NODE_OPTIONS } from '../lambda/handlers/environment';
import { createFunctionLog, createLogGroup, type LogProps } from './logs';
import { WebCode } from './web-code';

const REQUEST_TIME = Duration.minutes(15);
/** Half the requests that a new account's 100 environments take. */
const STREAM_BUDGET = 6_400;
const ENDPOINT_NAME = 'prod';
const PUBLIC_ENDPOINT = '@aws-cdk/aws-lambda:webFunctionPublicEndpoint';

interface WebHostProps {
  /** The gateway function, whose role and variables this one has too. */
  readonly twin: { readonly function: lambda.Function; readonly role: IRole };
  /** The folder of its bundle. */
  readonly code: string;
  readonly logs: LogProps;
  readonly streamBudget?: number;
}

/** The gateway on a Lambda Web Function. Whatever its twin is granted or told, now or later, holds here too. */
export class WebHost extends Construct {
  readonly function: lambda.WebFunction;
  readonly domainName: string;
  /** Its own, and those of the functions that can replace or delete its code. */
  readonly arns: readonly string[];

  constructor(scope: Construct, id: string, { twin, code, logs, streamBudget = STREAM_BUDGET }: WebHostProps) {
    super(scope, id);
    const logGroup = createFunctionLog(this, twin.role, logs);
    // Lambda writes here first, and copies to the other. Left to Lambda, it would have no key and never expire.
    createLogGroup(this, 'LocalLogs', logs, `${logGroup.logGroupName}.local`).grantWrite(twin.role);

    const staged = new WebCode(this, 'Copier', code, logs);
    this.function = new lambda.WebFunction(this, 'Function', {
      // A Web Function's name is taken in every region of the account.
      webFunctionName: `${Names.uniqueResourceName(this, { maxLength: 40 })}-${Stack.of(this).region}`,
      runtime: lambda.WebFunctionRuntime.NODEJS_24_X,
      code: staged.code,
      role: twin.role,
      timeout: REQUEST_TIME,
      maxConcurrencyPerEnvironment: WEB_FUNCTION.maxRequests,
      defaultEndpointAuth: lambda.WebFunctionAuthType.APPLICATION_MANAGED,
      defaultEndpoint: { endpointName: ENDPOINT_NAME },
      logGroup,
      systemLogLevel: lambda.SystemLogLevel.WARN,
      applicationLogLevel: lambda.ApplicationLogLevel.INFO,
    });
    Annotations.of(this).acknowledgeWarning(PUBLIC_ENDPOINT, 'The gateway checks keys and tokens itself.');
    this.arns = [this.function.webFunctionArn, ...staged.finish()];
    this.domainName = this.function.endpoint.domainName;

    const { resource, resourceRevision, endpoint } = this.function;
    const { environment } = twin.function.node.defaultChild as lambda.CfnFunction;
    const variables = Lazy.uncachedAny({
      produce(context) {
        const { NODE_OPTIONS = '', ...others } = context.resolve(environment).variables;
        return {
          ...others,
          NODE_OPTIONS: `${WEB_NODE_OPTIONS} ${Token.asString(NODE_OPTIONS)}`,
          [VARIABLES.streamBudget]: `${streamBudget}`,
          [VARIABLES.requestSeconds]: `${REQUEST_TIME.toSeconds()}`,
          AWS_LAMBDA_NODEJS_ENTRYPOINT: 'index.mjs',
        };
      },
    });
    resourceRevision.addPropertyOverride('ServiceConfig.EnvironmentVariables', variables);
    resourceRevision.node.addDependency(twin.role.node.findChild('DefaultPolicy'));
    // References give this order already, and cfn-lint finds it redundant.
    resourceRevision.removeResourceDependency(resource);
    for (const earlier of [resource, resourceRevision]) endpoint.resource.removeResourceDependency(earlier);
  }

  /** Of requests to its endpoint. */
  metric(metricName: 'ExecutedRequests' | 'HTTPResponseStatusClass5XX'): Metric {
    return new Metric({ namespace: 'AWS/Lambda/Web', metricName, dimensionsMap: this.dimensions, statistic: 'Sum' });
  }

  /** The highest among its environments. */
  environmentMetric(metricName: 'EnvironmentConcurrentRequests' | 'EnvironmentMaxMemoryUsage'): Metric {
    const dimensionsMap = { FunctionName: this.function.webFunctionName };
    return new Metric({ namespace: 'AWS/Lambda/Web', metricName, dimensionsMap, statistic: 'Maximum' });
  }

  /** Of its endpoint against the region's quotas. */
  usageMetric(metricName: string, statistic = 'Sum'): Metric {
    const dimensionsMap = { ...this.dimensions, ExecutionRegion: Stack.of(this).region };
    return new Metric({ namespace: 'AWS/Lambda/Web/Usage', metricName, dimensionsMap, statistic });
  }

  private get dimensions(): Record<string, string> {
    return { FunctionName: this.function.webFunctionName, EndpointName: ENDPOINT_NAME };
  }
}
