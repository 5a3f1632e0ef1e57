import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';

export interface CollectorOptions {
  /**
   * A secret whose text is `user:password`, sent to the collector as Basic credentials.
   *
   * @default - those in the URL, if any, which can be read in the template
   */
  readonly credentials?: ISecret;
}

/** Where the gateway sends its spans. */
export class GatewayTracing {
  /** To AWS X-Ray. */
  static xray(): GatewayTracing {
    return new GatewayTracing('xray');
  }

  /** To an OpenTelemetry collector, by OTLP over HTTP. */
  static collector(url: string, { credentials }: CollectorOptions = {}): GatewayTracing {
    return new GatewayTracing(url, credentials);
  }

  private constructor(
    readonly destination: string,
    readonly credentials?: ISecret,
  ) {}
}
