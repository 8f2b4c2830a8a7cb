package project

import (
	"errors"
	"io/fs"

	"selfrepair/agent/internal/deliver"
	"selfrepair/internal/config"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
)

// Recover leaves every project wholly old or wholly new in which a killed process
// was changing files, and returns what the user should hear of that. A program calls it as it starts.
func Recover() []string {
	dirs, err := config.UserDirs()
	if err != nil {
		return nil // whatever needs the folders says so
	}
	news, err := targetAt("", dirs).Recover()
	if err != nil {
		news = append(news, err.Error())
	}
	return news
}

func targetAt(root string, dirs config.Dirs) deliver.Target {
	return deliver.Target{Root: root, State: dirs.State, Record: func(receipt deliver.Receipt, written patch.Patch) error {
		return recordDelivery(journal.In(dirs.State), receipt, written)
	}}
}

// recordDelivery makes a run's record agree with the files, even if the run never takes another step.
func recordDelivery(runs journal.Journal, receipt deliver.Receipt, written patch.Patch) error {
	record, err := runs.Read(receipt.Run)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case receipt.Undoes && len(receipt.InEditor) > 0:
		record.Undo = nil
	case receipt.Undoes:
		record.Undone = true
		deliver.RemoveFolders(record.Project, record.Folders)
	default:
		record.Result.Applied = record.Result.Applied || len(written) > 0
		record.Undo, record.Undone = written.Inverse().Seal(), false
		if len(record.Folders) == 0 {
			record.Folders = receipt.Folders
		}
	}
	record.Unconfirmed = receipt.InEditor
	if record.State == journal.Interrupted {
		record.State = journal.Finished
	}
	return runs.Save(record)
}
