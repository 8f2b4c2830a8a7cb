package project

import "selfrepair/internal/problem"

// A kept report is one that is costly and seldom changes, under a name for all that it depends on.
type kept struct {
	name   string
	report *problem.Report
}

// Once returns the report that run makes, or the last one if that had the same name.
func (p *Project) Once(name string, run func() (*problem.Report, error)) (*problem.Report, error) {
	if last := p.kept.Load(); last != nil && last.name == name {
		return last.report, nil
	}
	report, err := run()
	if err == nil {
		p.kept.Store(&kept{name, report})
	}
	return report, err
}
