import { App } from 'aws-cdk-lib';
import { davitStack } from './stack.ts';

davitStack(new App(), { connections: {} });
