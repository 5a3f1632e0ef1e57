/** Puts a program that speaks MCP on stdio behind an official server, which can be hosted in either era. */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport, type StdioServerParameters } from '@modelcontextprotocol/sdk/client/stdio.js';
import { Server } from '@modelcontextprotocol/server';
import { z } from 'zod';

export async function startStdio(program: StdioServerParameters) {
  const client = new Client({ name: 'glue', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ stderr: 'ignore', ...program }));
  function createServer() {
    const server = new Server(client.getServerVersion(), { capabilities: client.getServerCapabilities() });
    server.fallbackRequestHandler = ({ method, params: { _meta, ...params } = {} }) =>
      client.request({ method, params }, z.looseObject({}));
    return server;
  }
  return { createServer, close: () => client.close() };
}

/** A server from npm, on this Node. */
export function npmServer(name: string, args: string[] = [], env: Record<string, string> = {}) {
  return { command: process.execPath, args: [require.resolve(`${name}/dist/index.js`), ...args], env };
}
