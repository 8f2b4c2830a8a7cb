// The model picker. Nothing is stored until its last question is answered.
import { ConfigurationTarget, lm, type QuickPickItem, type SecretStorage, window, workspace } from "vscode";
import { keySecret } from "./launch";
import { tell } from "./messages";
import type { Server } from "./server";
import { section, userValue } from "./settings";

interface Choice {
  provider?: "openai" | "anthropic" | "editor";
  baseUrl?: string;
  name: string;
  key?: string;
}

const box = { title: "Self-repair: Set Up a Model", ignoreFocusOut: true };

const sources: (QuickPickItem & { choose(): Promise<Choice | undefined> })[] = [
  { label: "Use my editor's model", description: "needs no key", choose: editorModel },
  { label: "OpenAI", choose: () => nameAndKey("openai", "") },
  { label: "Anthropic", choose: () => nameAndKey("anthropic", "") },
  { label: "Another server", description: "local or hosted, with an OpenAI-compatible API", choose: otherServer },
  { label: "No model", description: "rules only; forgets the stored key", choose: () => Promise.resolve({ name: "" }) },
];

async function editorModel(): Promise<Choice | undefined> {
  const models = await lm.selectChatModels();
  if (models.length === 0) {
    tell("warning", "VS Code has no models; sign in to an extension that provides one, or choose another source");
    return undefined;
  }
  const items = models.map(({ id, name, vendor }) => ({ id, label: name, description: vendor }));
  const picked = await window.showQuickPick(items, { ...box, placeHolder: "Which model?" });
  return picked && { provider: "editor", baseUrl: "", name: picked.id };
}

async function otherServer(): Promise<Choice | undefined> {
  const current = userValue("model.baseUrl");
  const url = await window.showInputBox({
    ...box,
    prompt: "The server's URL",
    placeHolder: "http://localhost:8080/v1",
    value: typeof current === "string" ? current : "",
    validateInput: (text) => (/^https?:\/\/\S+$/.test(text.trim()) ? undefined : "Give a URL that starts with http:// or https://"),
  });
  return url === undefined ? undefined : nameAndKey("openai", url.trim());
}

async function nameAndKey(provider: Choice["provider"], baseUrl: string): Promise<Choice | undefined> {
  const name = await window.showInputBox({
    ...box,
    prompt: "The model's name, as its API spells it",
    validateInput: (text) => (text.trim() ? undefined : "Give a name"),
  });
  if (name === undefined) return undefined;
  const key = await window.showInputBox({
    ...box,
    prompt: "The API key, kept in VS Code's secret storage. Leave it empty if none is needed or your environment has it",
    password: true,
  });
  return key === undefined ? undefined : { provider, baseUrl, name: name.trim(), key: key.trim() };
}

export async function setUpModel(server: Server, secrets: SecretStorage): Promise<void> {
  const source = await window.showQuickPick(sources, { ...box, placeHolder: "Which model should mend what no rule can?" });
  const choice = await source?.choose();
  if (!choice) return;
  // No server runs in between, so one endpoint is never sent another's key or headers.
  await server.restart(async () => {
    await secrets.delete(keySecret);
    const moved = choice.baseUrl === "" || choice.baseUrl !== userValue("model.baseUrl");
    if (moved && userValue("model.headers") !== undefined) {
      await workspace.getConfiguration(section).update("model.headers", undefined, ConfigurationTarget.Global);
    }
    for (const key of ["provider", "baseUrl", "name"] as const) {
      await workspace.getConfiguration(section).update(`model.${key}`, choice[key], ConfigurationTarget.Global);
    }
    if (choice.key) await secrets.store(keySecret, choice.key);
    tell("info", choice.name ? `${choice.name} will be asked when no rule helps` : "no model will be asked");
  });
}
