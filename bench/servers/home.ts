/** The DynamoDB that every contender uses, with the admin API that sets the gateway up. */
import { hash } from 'node:crypto';
import { createLog } from '../../lambda/core/log';
import { gatewayTables, tableNames } from '../../local/dynamo/tables';
import { startLocal } from '../../local/server';
import { announce } from './announce';

const names = tableNames();
// On AWS other machines stream the records and count usage from them. `bench/usage.ts` prices that work.
const tables = gatewayTables(names).map((table) =>
  table.TableName === names.audit ? { ...table, StreamSpecification: undefined } : table,
);

const settings = { rootKey: async () => hash('sha256', process.env.ROOT_SECRET as string, 'buffer') };

void startLocal({ log: createLog('error'), tables, settings }).then(({ url, database }) =>
  announce({ url, dynamoUrl: database.endpoint }),
);
