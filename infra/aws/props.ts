import type { ThrottleSettings } from 'aws-cdk-lib/aws-apigatewayv2';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { DavitSettings } from '../../shared/model/schema-types.ts';
import type { NetworkProps } from './network.ts';

export interface DavitProps extends DavitSettings, NetworkProps {
  /** Where a `ManifestS3Uri` may point. Default: the asset bucket that `cdk bootstrap` made. */
  readonly manifestBuckets?: IBucket[];
  /** Is told of every alarm. */
  readonly alarmTopic?: ITopic;
  /** For the functions' logs and the API's access log. Default: one month. */
  readonly logRetention?: RetentionDays;
  /** For each route of the API. Default: 50 requests a second, in bursts of 100. */
  readonly throttle?: ThrottleSettings;
}
