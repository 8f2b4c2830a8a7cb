// Splits the `selfrepair` settings by who wrote them. The server lets the user's set anything and a
// workspace's only tighten. Defaults go in neither, or they would override the user's config.toml.
import { type Uri, workspace } from "vscode";
import manifest from "../package.json";

export const section = "selfrepair";
export const pathKey = "server.path";

const serverKeys = Object.keys(manifest.contributes.configuration.properties)
  .map((name) => name.slice(section.length + 1))
  .filter((key) => key !== pathKey);

function collect(valueOf: (key: string) => unknown): Record<string, unknown> {
  return Object.fromEntries(serverKeys.map((key) => [key, valueOf(key)] as const).filter(([, value]) => value !== undefined));
}

export function userValue(key: string): unknown {
  return workspace.getConfiguration(section).inspect(key)?.globalValue;
}

export function userSettings(): Record<string, unknown> {
  return collect(userValue);
}

export function workspaceSettings(folder: Uri | undefined): Record<string, unknown> {
  const configuration = workspace.getConfiguration(section, folder);
  return collect((key) => {
    const values = configuration.inspect(key);
    return values?.workspaceFolderValue ?? values?.workspaceValue;
  });
}
