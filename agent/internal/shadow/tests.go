package shadow

import "selfrepair/internal/problem"

// RecordTests merges the results of the tests that ran into the record.
func (c *Copy) RecordTests(units problem.Units) {
	record := c.shadow.RecordedTests()
	changed := false
	for unit, status := range units {
		if unit.Stage == problem.Test && record[unit] != status {
			record[unit], changed = status, true
		}
	}
	if changed {
		_ = store(c.shadow.cache("tests"), record) // a missing record only costs a doubt
	}
}

// RecordedTests returns the last known result of each test on the user's own code.
func (s *Shadow) RecordedTests() problem.Units {
	record := problem.Units{}
	load(s.cache("tests"), &record)
	return record
}
