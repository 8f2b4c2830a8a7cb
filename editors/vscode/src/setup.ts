// The model picker. Nothing is stored until the choice has been tried, and Escape at any step leaves all as it was.
import {
  type CancellationToken,
  ConfigurationTarget,
  LanguageModelChatMessage,
  lm,
  ProgressLocation,
  type QuickPickItem,
  type SecretStorage,
  window,
  workspace,
} from "vscode";
import { keySecret, type Launcher } from "./launch";
import { describe, glance, inert, runs, tell } from "./messages";
import * as protocol from "./protocol";
import { needTrust, type Server } from "./server";
import { section, userSettings, userValue } from "./settings";
import { trial } from "./trial";

interface Choice {
  provider?: "openai" | "anthropic" | "editor";
  baseUrl?: string;
  name: string;
  key?: string;
}

const box = { title: "Self-repair: Set Up a Model", ignoreFocusOut: true };

const sources: (QuickPickItem & { choose(launcher: Launcher): Promise<Choice | undefined> })[] = [
  { label: "Use my editor's model", description: "needs no key", choose: editorModel },
  { label: "OpenAI", choose: (launcher) => endpointModel(launcher, "openai", false) },
  { label: "Anthropic", choose: (launcher) => endpointModel(launcher, "anthropic", false) },
  { label: "Another server", description: "local or hosted, with an OpenAI-compatible API", choose: (launcher) => endpointModel(launcher, "openai", true) },
  { label: "No model", description: "rules only; forgets the stored key", choose: () => Promise.resolve({ name: "" }) },
];

/** Runs a slow step. If it fails, the user may change their answers ("again"), go on with `fallback`, or leave. */
async function attempt<T>(doing: string, fallback: T, step: (cancellation: CancellationToken) => Promise<T>): Promise<T | "again" | undefined> {
  const options = { location: ProgressLocation.Notification, title: `Self-repair: ${inert(doing)}`, cancellable: true };
  let cancellation: CancellationToken | undefined;
  try {
    return await window.withProgress(options, (_, token) => step((cancellation = token)));
  } catch (error) {
    if (cancellation?.isCancellationRequested) return undefined;
    // An error with buttons does not fade.
    const label = await window.showErrorMessage(`Self-repair: ${inert(`${doing} failed: ${describe(error)}`)}`, "Change My Answers", "Go On Anyway");
    return label === undefined ? undefined : label === "Go On Anyway" ? fallback : "again";
  }
}

async function editorModel(): Promise<Choice | undefined> {
  const models = await lm.selectChatModels();
  if (models.length === 0) {
    tell("warning", "VS Code has no models; sign in to an extension that provides one", { "Choose Another Source": runs("selfrepair.setUpModel") });
    return undefined;
  }
  const items = models.map((model) => ({ model, label: model.name, description: model.vendor }));
  const picked = await window.showQuickPick(items, { ...box, placeHolder: "Which model?" });
  if (!picked) return undefined;
  const tried = await attempt(`trying ${picked.label}`, true, async (cancellation) => {
    const question = [LanguageModelChatMessage.User("Reply with the word: ready")];
    const reply = await picked.model.sendRequest(question, { justification: "Self-repair tries the model that you chose." }, cancellation);
    for await (const text of reply.text) if (text.trim()) return true;
    throw new Error("its answer was empty");
  });
  if (tried === "again") return editorModel();
  return tried ? { provider: "editor", baseUrl: "", name: picked.model.id } : undefined;
}

/** Asks until a model answers. After a mistake, each question comes with its last answer. */
async function endpointModel(launcher: Launcher, provider: Choice["provider"], asksUrl: boolean): Promise<Choice | undefined> {
  const current = userValue("model.baseUrl");
  const choice: Choice = { provider, baseUrl: asksUrl && typeof current === "string" ? current : "", name: "" };
  for (;;) {
    if (asksUrl) {
      const url = await askUrl(choice.baseUrl);
      if (url === undefined) return undefined;
      if (url !== choice.baseUrl) choice.key = ""; // it was meant for another server
      choice.baseUrl = url;
    }
    choice.key = await askKey(choice.key);
    if (choice.key === undefined) return undefined;
    const server = () => launcher.withKey(choice.key);
    const listed = await attempt("listing the models", { models: [] }, async (token) => trial(await server(), settingsWith(choice), protocol.models, token));
    if (listed === "again") continue;
    const name = listed && (await askName(listed.models, choice.name));
    if (name === undefined) return undefined;
    choice.name = name;
    const tried = await attempt(`trying ${name}`, { answer: "" }, async (token) => trial(await server(), settingsWith(choice), protocol.tryModel, token));
    if (tried !== "again") return tried && choice;
  }
}

async function askUrl(value: string | undefined): Promise<string | undefined> {
  const validateInput = (text: string) => (/^https?:\/\/\S+$/.test(text.trim()) ? undefined : "Give a URL that starts with http:// or https://");
  return (await window.showInputBox({ ...box, prompt: "The server's URL", placeHolder: "http://localhost:8080/v1", value, validateInput }))?.trim();
}

async function askKey(value: string | undefined): Promise<string | undefined> {
  const prompt = "The API key, kept in VS Code's secret storage. Leave it empty if none is needed or your environment has it";
  return (await window.showInputBox({ ...box, prompt, password: true, value }))?.trim();
}

async function askName(listed: string[], value: string): Promise<string | undefined> {
  if (listed.length > 0) {
    const items = [...listed.map((name) => ({ label: inert(name), name })), { label: "Another name…", name: "", alwaysShow: true }];
    const picked = await window.showQuickPick(items, { ...box, placeHolder: "Which model?" });
    if (picked?.name !== "") return picked?.name;
  }
  const validateInput = (text: string) => (text.trim() ? undefined : "Give a name");
  return (await window.showInputBox({ ...box, prompt: "The model's name, as its API spells it", value, validateInput }))?.trim();
}

/** The settings that a choice changes, in the order of writing. One endpoint's headers never go to another. */
function changesOf({ provider, baseUrl, name }: Choice): Record<string, unknown> {
  const moved = baseUrl === "" || baseUrl !== userValue("model.baseUrl");
  return { ...(moved && { "model.headers": undefined }), "model.provider": provider, "model.baseUrl": baseUrl, "model.name": name };
}

function settingsWith(choice: Choice): Record<string, unknown> {
  return { ...userSettings(), ...changesOf(choice) };
}

export async function setUpModel(server: Server, launcher: Launcher, secrets: SecretStorage): Promise<void> {
  needTrust();
  const source = await window.showQuickPick(sources, { ...box, placeHolder: "Which model should mend what no rule can?" });
  const choice = await source?.choose(launcher);
  if (!choice) return;
  // No server runs in between, so one endpoint is never sent another's key or headers.
  await server.restart(async () => {
    await secrets.delete(keySecret);
    for (const [key, value] of Object.entries(changesOf(choice))) {
      if (value !== userValue(key)) await workspace.getConfiguration(section).update(key, value, ConfigurationTarget.Global);
    }
    if (choice.key) await secrets.store(keySecret, choice.key);
    glance(choice.name ? `${choice.name} will be asked when no rule helps` : "no model will be asked");
  });
}
