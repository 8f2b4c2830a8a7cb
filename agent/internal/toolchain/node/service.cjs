// Finds TypeScript's language service for a file, for the scripts beside this one.
const path = require("node:path");

/** @type {Map<string, any>} language services, by their settings file */
const services = new Map();

/** @type {Map<string, string>} the texts of files that are not on disk. They stand beside components. */
const probes = (exports.probes = new Map());

/** @param {any} ts */
const components = (ts) => ["vue", "svelte", "astro"].map((extension) => ({ extension, isMixedContent: true, scriptKind: ts.ScriptKind.Deferred }));

/**
 * Finds the settings that include a file: those given, or ones that they refer to.
 * @param {any} ts
 * @param {string} settings
 * @param {string} file
 * @returns {any}
 */
function including(ts, settings, file, seen = new Set()) {
  if (seen.has(settings)) return undefined;
  seen.add(settings);
  const parsed = ts.getParsedCommandLineOfConfigFile(settings, {}, { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} }, undefined, undefined, components(ts));
  for (const reference of parsed?.projectReferences ?? []) {
    const found = including(ts, ts.resolveProjectReferencePath(reference), file, seen);
    if (found) return found;
  }
  return parsed?.fileNames.some((/** @type {string} */ name) => path.resolve(name) === file) ? parsed : undefined;
}

/**
 * Returns the service of the settings that include a file. With more files it has those too, and needs no settings.
 * @param {any} ts
 * @param {string} file
 * @param {string[]} [more]
 * @returns {any}
 */
exports.serviceFor = function (ts, file, more) {
  const settings = ts.createLanguageService && ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  const parsed = (settings && including(ts, settings, file)) || (more && { fileNames: [], options: { module: ts.ModuleKind.Preserve } });
  if (!parsed) return undefined;
  const key = parsed.options.configFilePath;
  if (!services.has(key)) {
    const host = {
      ...ts.sys,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      getCompilationSettings: () => (more ? { ...parsed.options, allowJs: true } : parsed.options),
      getScriptFileNames: () => [...parsed.fileNames, ...(more ?? []), ...probes.keys()],
      getScriptVersion: () => "0",
      getScriptSnapshot: (/** @type {string} */ name) => {
        const text = probes.get(name) ?? ts.sys.readFile(name);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
      getDefaultLibFileName: ts.getDefaultLibFilePath,
    };
    services.set(key, ts.createLanguageService(host));
  }
  return services.get(key);
};
