package check

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

// A sarifRule holds what its results may leave out.
type sarifRule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
	MessageStrings       map[string]struct{ Text string }
}

type sarifTool struct {
	Driver     struct{ Rules []sarifRule }
	Extensions []struct{ Rules []sarifRule }
}

type sarifMessage struct {
	Text, ID  string
	Arguments []string
}

type sarifSuppression struct{ Status string }

func (tool sarifTool) ruleOf(r sarifResult) sarifRule {
	id, rules := cmp.Or(r.RuleID, r.Rule.ID), tool.Driver.Rules
	if at := r.Rule.ToolComponent.Index; at != nil && 0 <= *at && *at < len(tool.Extensions) {
		rules = tool.Extensions[*at].Rules
	}
	if at := cmp.Or(r.RuleIndex, r.Rule.Index); at != nil && 0 <= *at && *at < len(rules) {
		return rules[*at]
	}
	if at := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == id }); at >= 0 {
		return rules[at]
	}
	return sarifRule{ID: id}
}

var sarifPlaceholder = regexp.MustCompile(`\{\{|\}\}|\{\d+\}`)

// complete fills in a result's id, level and message from its rule.
func (tool sarifTool) complete(r sarifResult) sarifResult {
	rule := tool.ruleOf(r)
	r.RuleID, r.Level = cmp.Or(r.RuleID, r.Rule.ID, rule.ID), cmp.Or(r.Level, rule.DefaultConfiguration.Level)
	r.Message.Text = cmp.Or(r.Message.Text, rule.MessageStrings[r.Message.ID].Text)
	// Many tools do not double their braces, so a text with no arguments stands as it is.
	if arguments := r.Message.Arguments; len(arguments) > 0 {
		room := 16 << 10
		r.Message.Text = sarifPlaceholder.ReplaceAllStringFunc(r.Message.Text, func(mark string) string {
			n, err := strconv.Atoi(mark[1 : len(mark)-1])
			switch {
			case len(mark) == 2:
				return mark[:1]
			case err != nil || n >= len(arguments) || room < 0:
				return mark
			}
			room -= len(arguments[n])
			return arguments[n]
		})
	}
	return r
}

// stands reports whether a result is a fault that the code has now, and that nobody has been allowed to keep.
func (r sarifResult) stands() bool {
	suppressed := len(r.Suppressions) > 0 && !slices.ContainsFunc(r.Suppressions, func(s sarifSuppression) bool {
		return s.Status == "rejected" || s.Status == "underReview"
	})
	return r.Level != "note" && r.Level != "none" && cmp.Or(r.Kind, "fail") == "fail" && r.BaselineState != "absent" && !suppressed
}
