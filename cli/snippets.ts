/** Each MCP client's configuration for one toolkit. It imports nothing, so a browser can use it too. */

export interface Connection {
  /** What the client calls the server. */
  readonly name: string;
  readonly url: string;
  readonly key?: string;
}

export interface ClientGuide {
  readonly title: string;
  readonly language: 'sh' | 'json' | 'typescript' | 'python';
  /** What to do with the snippet. */
  readonly instruction: string;
  snippet(connection: Connection): string;
}

export const CLIENTS = {
  'claude-code': {
    title: 'Claude Code',
    language: 'sh',
    instruction: 'Run this in your project.',
    snippet: ({ name, url, key }) => {
      const header = key ? ['--header', `Authorization: Bearer ${key}`] : [];
      return ['claude', 'mcp', 'add', '--transport', 'http', name, url, ...header].map(shellWord).join(' ');
    },
  },
  'claude-desktop': {
    title: 'Claude Desktop',
    language: 'json',
    instruction: 'Merge this into claude_desktop_config.json (Settings, Developer, Edit Config), then restart Claude.',
    // That file starts only local servers, so mcp-remote relays. On Windows a space in `args` would split the header.
    snippet: ({ name, url, key }) => {
      const args = ['-y', 'mcp-remote', url, ...(key ? ['--header', 'Authorization:${MCPGW_AUTH}'] : [])];
      return json({ mcpServers: { [name]: { command: 'npx', args, env: key && { MCPGW_AUTH: `Bearer ${key}` } } } });
    },
  },
  cursor: {
    title: 'Cursor',
    language: 'json',
    instruction: 'Merge this into ~/.cursor/mcp.json.',
    snippet: ({ name, url, key }) => json({ mcpServers: { [name]: { url, headers: headersOf(key) } } }),
  },
  vscode: {
    title: 'VS Code',
    language: 'json',
    instruction: 'Merge this into your own mcp.json (the command "MCP: Open User Configuration").',
    snippet: ({ name, url, key }) => json({ servers: { [name]: { type: 'http', url, headers: headersOf(key) } } }),
  },
  typescript: {
    title: 'TypeScript',
    language: 'typescript',
    instruction: 'Run this after `npm install @modelcontextprotocol/client`.',
    snippet: ({ url, key }) => {
      const options = key ? `, {\n  requestInit: { headers: { Authorization: ${json(`Bearer ${key}`)} } },\n}` : '';
      return `import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const transport = new StreamableHTTPClientTransport(new URL(${json(url)})${options});
const client = new Client({ name: "my-agent", version: "1.0.0" }, { versionNegotiation: { mode: "auto" } });
await client.connect(transport);
const { tools } = await client.listTools();
console.log(tools.map((tool) => tool.name));
await client.close();`;
    },
  },
  python: {
    title: 'Python',
    language: 'python',
    instruction: 'Run this after `pip install "mcp<2"`.',
    snippet: ({ url, key }) => {
      const headers = key ? `headers={"Authorization": ${json(`Bearer ${key}`)}}, ` : '';
      return `import asyncio

import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


async def main():
    async with httpx.AsyncClient(${headers}timeout=300) as http:
        async with streamable_http_client(${json(url)}, http_client=http) as (read, write, _):
            async with ClientSession(read, write) as session:
                await session.initialize()
                listed = await session.list_tools()
                print([tool.name for tool in listed.tools])


asyncio.run(main())`;
    },
  },
} as const satisfies Record<string, ClientGuide>;

export type ClientName = keyof typeof CLIENTS;

/** @param toolkit An id, or several joined by `+`. */
export function connectionTo(mcpUrl: string, toolkit: string, key?: string, schemas?: 'portable'): Connection {
  // Clients allow only letters, digits, '_' and '-' in a name, and would take a leading '-' for a flag.
  const name = toolkit.replaceAll('+', '-').replace(/^-/, 'mcp-');
  return { name, url: `${mcpUrl.replace(/\/$/, '')}/mcp/${toolkit}${schemas ? `?schemas=${schemas}` : ''}`, key };
}

function headersOf(key: string | undefined): object | undefined {
  return key ? { Authorization: `Bearer ${key}` } : undefined;
}

function json(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

function shellWord(word: string): string {
  return /^[\w:/.+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
