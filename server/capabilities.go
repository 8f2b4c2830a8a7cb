package server

import (
	"encoding/json"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
)

// editor is what the client can do. Nothing optional is used unless it is named here.
type editor struct {
	progress, actionLiterals                   bool
	configuration, configurationRegistration   bool
	applyEdit, documentChanges, fileOperations bool
	watchesFiles                               bool
	extensions
}

// readCapabilities does without the protocol's own type, which would fail the
// session over any capability that it cannot decode.
func readCapabilities(data json.RawMessage) editor {
	var can struct {
		Experimental struct{ Selfrepair extensions }
		Window       struct{ WorkDoneProgress bool }
		TextDocument struct {
			CodeAction struct{ CodeActionLiteralSupport *struct{} }
		}
		Workspace struct {
			ApplyEdit, Configuration bool
			DidChangeConfiguration   struct{ DynamicRegistration bool }
			DidChangeWatchedFiles    struct{ DynamicRegistration bool }
			WorkspaceEdit            struct {
				DocumentChanges    bool
				ResourceOperations []string
			}
		}
	}
	_ = json.Unmarshal(data, &can) // what does not decode, the editor cannot do
	edits := can.Workspace.WorkspaceEdit
	return editor{
		extensions:                can.Experimental.Selfrepair,
		progress:                  can.Window.WorkDoneProgress,
		actionLiterals:            can.TextDocument.CodeAction.CodeActionLiteralSupport != nil,
		configuration:             can.Workspace.Configuration,
		configurationRegistration: can.Workspace.DidChangeConfiguration.DynamicRegistration,
		watchesFiles:              can.Workspace.DidChangeWatchedFiles.DynamicRegistration,
		applyEdit:                 can.Workspace.ApplyEdit,
		documentChanges:           edits.DocumentChanges,
		// Undoing a new file deletes it, so one operation is no use without the other.
		fileOperations: edits.DocumentChanges && slices.Contains(edits.ResourceOperations, "create") && slices.Contains(edits.ResourceOperations, "delete"),
	}
}

// offered returns the server's capabilities, in the forms that this editor knows.
func (e editor) offered() protocol.ServerCapabilities {
	offer := protocol.ServerCapabilities{
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), WillSave: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: &protocol.SaveOptions{},
		},
		Experimental:       protocol.LSPAny(offeredExtensions),
		CodeActionProvider: protocol.Boolean(true),
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{
			WorkDoneProgressOptions: protocol.WorkDoneProgressOptions{WorkDoneProgress: new(true)},
			Commands:                slices.Sorted(maps.Keys(commands)),
		},
		Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
			Supported: new(true), ChangeNotifications: protocol.Boolean(true),
		}},
	}
	if e.actionLiterals {
		offer.CodeActionProvider = &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}}
	}
	return offer
}
