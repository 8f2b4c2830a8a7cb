// This is no Go module. The file keeps Go sources in node_modules out of the repository's ./... pattern.
module selfrepair/editors/vscode
