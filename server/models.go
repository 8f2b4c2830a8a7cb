package server

import (
	"context"
	"errors"
	"time"

	"selfrepair/agent"
	"selfrepair/internal/config"
)

// This file lets a client try the model that the user's own settings name. No project has a say.

// listTime is how long an endpoint gets to list its models.
const listTime = 20 * time.Second

func (s *server) ownSettings() (config.Settings, error) {
	return config.Load(s.dirs, "", s.agentOptions(nil).Editor, config.Layer{})
}

func (s *server) listModels(ctx context.Context, _ *struct{}) (any, error) {
	settings, err := s.ownSettings()
	if err != nil {
		return nil, inEditorsWords(err)
	}
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	names, err := agent.Models(ctx, settings)
	return map[string][]string{"models": append([]string{}, names...)}, inEditorsWords(err)
}

func (s *server) tryModel(ctx context.Context, _ *struct{}) (any, error) {
	settings, err := s.ownSettings()
	if err == nil && (settings.Model.Name == "" || settings.Model.Provider == "editor") {
		err = errors.New("the settings name no model of an endpoint (model.name)")
	}
	if err != nil {
		return nil, inEditorsWords(err)
	}
	settings.Model.MaxRetries = 0 // a person is waiting, and can try again
	answer, _, err := agent.Ping(ctx, settings)
	return map[string]string{"answer": escapeLinks(answer)}, inEditorsWords(err)
}
